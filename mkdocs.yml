site_name: fastens
site_description: Ensemble diversity, blending and drifting streams for Python.
use_directory_urls: false  # so that the built site opens from a folder, with no server

nav:
  - Home: index.md
  - Tutorials:
      - Does diversity help?: tutorials/diversity.md
      - Blend your models: tutorials/blend.md
      - Learn from a stream: tutorials/stream.md
  - Guides:
      - For researchers:
          - measures.md
          - studies.md
          - theory.md
          - ensembles.md
          - papers.md
      - For practitioners:
          - blending.md
          - panels.md
      - For engineers:
          - streams.md
          - stream-models.md
      - For everyone:
          - data.md
          - formats.md
          - performance.md
  - Reference:
      - reference/index.md
      - reference/commands.md
      - reference/fastens.md
      - reference/blending.md
      - reference/bounds.md
      - reference/datasets.md
      - reference/decompositions.md
      - reference/drift.md
      - reference/ensembles.md
      - reference/learners.md
      - reference/measures.md
      - reference/online.md
      - reference/panels.md
      - reference/papers.md
      - reference/plots.md
      - reference/pruning.md
      - reference/studies.md
  - Contributing:
      - architecture.md
      - development.md

exclude_docs: |
  _site/*.py
  __pycache__/

# With --strict, each of these warnings fails the build.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # web fonts would need the network
  palette:
    primary: blue grey
    accent: blue
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.tabs
    - toc.follow

extra_css:
  - _site/style.css

markdown_extensions:
  - admonition
  - pymdownx.highlight:
      pygments_lang_class: true
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true
      toc_depth: 2

hooks:
  - docs/_site/reference.py

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options:
              warn_missing_types: false
            extensions:
              - docs/_site/reference.py:BorrowedMethods
              - docs/_site/reference.py:TypesAsWritten
            filters: ["!^_"]
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            show_symbol_type_heading: true
            line_length: 84
