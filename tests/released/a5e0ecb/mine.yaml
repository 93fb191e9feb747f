# The overlay with which a5e0ecb built results.tar.xz.
preset: mine
presets:
  mine: {extends: smoke}
experiments:
  what-where:
    mine:
      seeds: 1
      train: {hidden: 8}
  frequency:
    mine:
      train: {linear: {neurons: 4}, relu: {neurons: 4}}
  crossing:
    mine:
      seeds: 1
      train: {hidden_side: 2}
