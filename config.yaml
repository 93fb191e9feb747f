# Every setting of the pipeline. docs/pipeline.md says how to change one without editing this file.

preset: quick        # what the default target builds
data_dir: data       # where full image sets and recordings are found, or downloaded to
device: null         # cpu, cuda or cuda:N for all training; null leaves it to each experiment
seeds_per_job: null  # fewer seeds a job make more jobs, which a cluster runs side by side
only: null           # a list of experiments to build; null is all of them

presets:
  paper: {}                # the papers' objectives, sizes, steps and seeds
  gpu: {extends: paper}    # with the full-size QLAE on Isaac3D
  quick: {extends: paper}  # real training at a reduced scale, offline
  smoke: {extends: quick}  # runs every rule, and decides nothing

# An experiment's settings under each preset. A preset lists only what it changes.
experiments:
  what-where:
    paper:
      seeds: 5
      data:
        corner_depths: [1, 2, 3, 4, 5, 6, 7, 8]
        diagonal_cells: [1, 3, 5, 7, 9, 11, 13, 15, 17]
        correlated_copies: [2, 3, 4, 5]
      train:
        hidden: 25
        steps: 10000
        lr: 0.03                        # the peak of a cosine decay
        energy_cost: 0.01               # the paper's lambda
        first_energy_cost: 1.0
        cost_falls_between: [0.5, 0.8]  # shares of the run
      measure:
        solved_below: 0.01              # squared error, on targets one apart
    smoke:
      seeds: 2
      data: {corner_depths: [4, 8], diagonal_cells: [9, 17], correlated_copies: [5]}
      train: {steps: 100}

  frequency:
    paper:
      seeds: 1                 # networks a pair
      data:
        length: 200
        time_step: 0.1
        pairs: 10              # of each kind
        least_gap: 2           # between the frequencies of an irrational or rational pair
        examples:              # the pairs of fig3a to fig3c; they enter no claim
          irrational: [6.283185307179586, 2.718281828459045]
          rational: [2, 5]
          harmonic: [2, 4]
      train:
        linear:
          neurons: 16
          steps: 30000
          lr: 0.001
          clip_norm: 2
          error_cost: 1
          activity_cost: 0.5
          negativity_cost: 10  # the paper's 5, on twice the mean square
          weight_cost: 0.02
        relu:
          neurons: 16
          steps: 40000
          lr: 0.00075
          clip_norm: 2
          error_cost: 5
          activity_cost: 0.5
          negativity_cost: 0
          weight_cost: 0.01
      measure:
        window: 0.2            # how near a bin of the spectrum must be to a frequency
        solved_below: 0.025    # mean squared error: 5% of a wave's variance
    smoke:
      data: {pairs: 2}
      train: {linear: {steps: 300}, relu: {steps: 300}}

  teacher-student:
    paper:
      seeds: 3
      seeds_per_job: 1
      data:
        levels: [0.025, 0.05, 0.075]  # normalised multiinformation, on bins x bins cells
        bins: 32
        band: 0.1                     # half-width of the correlated ridge, as a share of the range
      train:
        teachers:
          reach: 0.35                 # the hidden states' largest size
          length: 20
          sequences: 10000
          test_sequences: 2000
          assigned_together: 200      # sequences in one linear assignment
        neurons: 64
        steps: 60000
        batch_size: 128
        lr: 0.002
        clip_norm: 2
        activity_cost: 0.1
        weight_cost: 0.1
      measure:
        learned_r2: 0.95              # held out, for each output
    quick:
      train:
        teachers: {sequences: 2000, test_sequences: 1000}
        steps: 20000
        batch_size: 32
    smoke:
      seeds: 2
      seeds_per_job: 2
      data: {levels: [0.05]}
      train:
        teachers: {sequences: 100, test_sequences: 100}
        steps: 200

  gem-weights:
    paper:
      seeds: 3
      data: {images: mnist}
      train:
        hidden_side: 8
        direct: {steps: 10000, batch: 64, rate: 0.002}
        random_basis: {genes: 800, steps: 500, batch: 256, rate: 0.03}  # a step costs the same at any batch
        gem: {genes: 25, steps: 5000, batch: 64, rate: 0.01}
        sgem: {genes: 25, steps: 5000, batch: 64, rate: 0.01}
    quick:
      data: {images: digits}
      train:
        direct: {steps: 1000}
        random_basis: {steps: 120}
        gem: {steps: 800}
        sgem: {steps: 1500}
    smoke:
      seeds: 2
      train:
        direct: {steps: 20}
        random_basis: {genes: 20, steps: 10}
        gem: {steps: 20}
        sgem: {steps: 20}

  transfer:
    paper:
      seeds: 10
      data: {digits: mnist, shapes: fashion-mnist, validation: 5000}
      train:
        hidden_side: 28
        genes: 30
        batch: 64
        stopping: {most_steps: 30000, check_every: 1000, check_images: 512, patience: 2}
        authors:
          source_rate: 0.01
          mlp_readout_rate: 0.01
          evolution_rate: 0.001
          learning_rate: 0.0005
        controlled:
          mlp_rates: [0.001, 0.01]
          sgem_rates: [0.003, 0.01, 0.03]
          readout_penalty: 30
          readout_iterations: 500
    quick:
      seeds: 3
      data: {digits: digits, shapes: letters, validation: 512}
      train:
        hidden_side: 14
        stopping: {most_steps: 1500, check_every: 250}
        controlled: {sgem_rates: [0.01, 0.03]}
    smoke:
      seeds: 2
      train:
        hidden_side: 4
        genes: 5
        stopping: {most_steps: 20, check_every: 10}

  denoising:
    paper:
      seeds: 5
      data: {images: mnist, erased: 0.1}
      train:
        hidden_side: 10
        gem_genes: 10
        sgem_genes: 50
        width: 0.3  # the supplement gives no width and no rate; these are the authors' usual ones
        rate: 0.01
        steps: 5000
        batch: 64
    quick:
      seeds: 3
      data: {images: digits}
      train: {steps: 2000}
    smoke:
      seeds: 2
      train: {steps: 20}
