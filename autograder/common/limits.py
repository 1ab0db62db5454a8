"""What one submission, or one download, may use. Set as `c.Limits.NAME` in nbgrader_config.py."""

from dataclasses import dataclass

MB = 1_000_000


@dataclass(frozen=True)
class Limits:
    cell_seconds: float = 30
    notebook_seconds: float = 180
    memory_mb: float = 2000
    processes: int = 1
    threads: int = 64
    disk_mb: float = 200
    files: int = 2000
    cell_output_characters: int = 20_000
    notebook_output_mb: float = 20
    value_mb: float = 64
    file_mb: float = 100
    submission_mb: float = 200
    notebook_cells: int = 2000
    download_mb: float = 4000
    download_files: int = 20_000
    zip_depth: int = 3
    path_characters: int = 400
