# The appointments line goes straight to booking. A caller can still ask for anything else.
steps:
  - run: greeting
  - run: book
