"""What every layer uses: errors, limits, files, stored records, Markdown and spreadsheets."""
