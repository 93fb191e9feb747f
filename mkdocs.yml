# The manual: `make docs` builds site/, and `mkdocs serve` shows it.
site_name: neuropriors
strict: true
use_directory_urls: false  # so that the pages open from a folder, and <img> paths hold
hooks: [publish/manual.py]
watch: [README.md, src]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # the reader's own, so that nothing is fetched
  features: [navigation.tabs, navigation.footer, content.code.copy, search.highlight]
extra_css: [manual.css]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

markdown_extensions:
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.escapeall
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # GitHub's anchors, so that a link works in both places.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

nav:
  - Home:
      - index.md
      - install.md
      - glossary.md
      - CHANGELOG.md
  - Tutorials:
      - tutorials/figure.md
      - tutorials/recording.md
      - tutorials/network.md
  - Rebuild the papers:
      - pipeline.md
      - report.md
      - results.md
      - theory.md
      - sweeps.md
      - cluster.md
      - recordings.md
      - performance.md
      - experiments.md
      - Range independence:
          - experiments/theory.md
          - experiments/linear-autoencoder.md
          - experiments/what-where.md
          - experiments/source-autoencoder.md
          - experiments/qlae.md
          - experiments/frequency.md
          - experiments/teacher-student.md
          - experiments/sequence-memory.md
          - experiments/cued-memory.md
          - experiments/object-tracking.md
          - experiments/image-memory.md
          - experiments/reward-location.md
          - experiments/subspace-bias.md
      - Developmental priors:
          - experiments/gene-tiling.md
          - experiments/gem-weights.md
          - experiments/transfer.md
          - experiments/denoising.md
          - experiments/training-structure.md
          - experiments/compression.md
      - Our own experiments:
          - experiments/metric-calibration.md
          - experiments/theory-calibration.md
          - experiments/crossing.md
  - Test a task or a recording:
      - predict.md
      - data.md
      - measure.md
      - agreement.md
      - estimator.md
      - metrics.md
  - Use the priors in a network:
      - constraints.md
      - encode.md
  - Contribute:
      - architecture.md
      - tutorial.md
      - solver.md
      - recurrence.md
  - Reference:
      - interface.md
      - api/commands.md
      - api/neuropriors.md
      - api/neuropriors.theory.md
      - api/neuropriors.metrics.md
      - api/neuropriors.nn.md
      - api/neuropriors.nn.gem.md
      - api/neuropriors.errors.md
