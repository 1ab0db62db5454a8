"""Pictures to play with. They run in the browser, and need no kernel or network.

`pictures.py` checks the data, and `page.py` puts it in a page with the scripts in `browser/`.
"""
