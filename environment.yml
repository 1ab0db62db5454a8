# In a checkout: conda env create -f environment.yml && conda activate pca-course
name: pca-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - alembic
  - beautifulsoup4
  - dateparser
  - filelock
  - hypothesis
  - ipywidgets
  - jupyterlab
  - matplotlib-base
  - mistune
  - nbgrader>=0.9.5,<0.10
  - nbval
  - nh3
  - numpy
  - openpyxl
  - pandas
  - pip
  - psutil
  - pydantic
  - pytest
  - pytest-xdist
  - python-calamine
  - rapidfuzz
  - rich
  - scikit-learn
  - scipy
  - seaborn-base
  - tornado>=6.4
  - typer
  # This also brings the sandbox's two libraries, which conda-forge lacks.
  - pip:
      - -e .
