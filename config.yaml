# Every setting of the pipeline. docs/pipeline.md says how to change one without editing this file.

preset: quick        # what the default target builds
data_dir: data       # where full image sets and recordings are found, or downloaded to
device: null         # cpu, cuda or cuda:N for all training; null leaves it to each experiment
seeds_per_job: null  # fewer seeds a job make more jobs, which a cluster runs side by side
only: null           # a list of experiments to build; null is all of them
sweeps: {}           # settings to vary, each sweep by its name
keep_models: null    # experiments, or `all`, whose stored data and models are never made again

# What only the jobs that train on a GPU ask of Slurm.
gpu_partition: null
gpu_model: null      # such as a100
gpu_gres: null       # such as gpu:a100:1, for a cluster that takes --gres and not --gpus

presets:
  paper: {}                # the papers' objectives, sizes, steps and seeds
  gpu: {extends: paper}    # with the full-size QLAE on Isaac3D
  quick: {extends: paper}  # real training at a reduced scale, offline
  smoke: {extends: quick}  # runs every rule, and decides nothing

# An experiment's settings under each preset. A preset lists only what it changes.
experiments:
  theory:
    paper:
      measure:
        weight_cost: 0.1
        weight_costs: [0.001, 0.1, 10]
        random_designs: 200
        random_cuts: 50
        supports: 20
        weightings: 11
        most_staircase_cells: 12
        most_items: 8
        highest_frequency: 20
        random_codes: 2000
        l1_starts: 60            # local searches for each cut and lambda
    quick:
      measure: {random_designs: 60, random_cuts: 20, random_codes: 500, l1_starts: 16}
    smoke:
      measure:
        {weight_costs: [0.1], random_designs: 3, random_cuts: 2, supports: 2, weightings: 2,
         most_staircase_cells: 9, most_items: 6, highest_frequency: 5, random_codes: 5, l1_starts: 2}

  linear-autoencoder:
    paper:
      seeds: 5
      data:
        designs_of_each_verdict: 100
        near_boundary_below: 1.05  # mixed designs with a smaller ratio are reported apart
      train:
        neurons: 64
        weight_cost: 0.1
        steps: 8000
        lr: 0.03                   # falls by a constant factor a step
        last_lr: 1.0e-6
        revivals: 6                # silent neurons are redrawn this often, a tenth of the run apart
        revived_size: 0.05         # the most that their weights spread
      measure:
        solved_within: 0.001       # of the exact energy, for a run to have converged
    quick:
      seeds: 2
      train: {steps: 4000}
    smoke:
      seeds: 2
      data: {designs_of_each_verdict: 3}
      train: {steps: 50}

  subspace-bias:
    paper:
      measure:
        neurons: 10             # the paper does not say
        noise_variance: 0.1     # of each entry of a unit vector
        draws: 1000
        item_counts: [3, 4, 6]  # for the difference scheme; the monkeys saw 6
        additive_draws: 20
    smoke:
      measure: {draws: 50, additive_draws: 2}

  metric-calibration:
    paper:
      measure:
        levels: 5
        neurons: 50
        populations: 10
        correlation: 0.6  # of the two variables, in the correlated design
        baseline: 4  # spikes a trial
        trials: 20  # a condition, while the modulation is swept
        modulation: 4  # spikes peak to peak, while the trials are swept
        trials_sweep: [2, 5, 10, 20, 50]
        modulation_sweep: [1, 2, 4, 8, 16]
        scenario_populations: 100
    quick:
      measure: {populations: 2, scenario_populations: 4}
    smoke:
      measure:
        neurons: 10
        populations: 2
        trials_sweep: [5, 10]
        modulation_sweep: [4, 8]
        scenario_populations: 1

  theory-calibration:
    paper:
      measure:
        designs: [full, corner, triangle, band]  # of a 4 x 4 grid
        experiments: 100
        neurons: 100
        trials: 25  # a condition
        baseline: 2  # spikes a trial, in a neuron's worst condition
        modulation: 2  # how many more in its best
        few_neurons: 8
        weak_modulation: 1
        power_sizes: [[30, 25], [60, 15], [100, 10]]  # neurons, and trials a condition
    quick:
      measure: {experiments: 2, power_sizes: [[200, 30]]}
    smoke:
      measure: {designs: [triangle], experiments: 1, neurons: 30, power_sizes: [[5, 5]]}

  what-where:
    paper:
      seeds: 10
      seeds_per_job: 5
      data:
        corner_depths: [1, 2, 3, 4, 5, 6, 7, 8]
        diagonal_cells: [1, 3, 5, 7, 9, 11, 13, 15, 17]
        correlated_copies: [2, 3, 4, 5]
      minibatch:                        # the recipe that gives the authors' figure
        epochs: 10000
        batch: 8                        # our guess
        lr: 0.01                        # constant
        energy_cost: 0.5                # inferred from the authors' saved networks
      train:                            # the full batch, with a falling cost
        hidden: 25                      # under every recipe
        steps: 10000
        lr: 0.03                        # the peak of a cosine decay
        energy_cost: 0.01               # the paper's lambda
        first_energy_cost: 1.0
        cost_falls_between: [0.5, 0.8]  # shares of the run
      recipes:                          # panel x5; each schedule also runs with the full batch
        diagonal_cells: 17
        steps: 80000                    # the paper's 10,000 epochs, with batches of 8
        batches: [4, 8, 32]
        constant_lrs: [0.001, 0.01]     # the ends of the paper's range
        minibatch_costs: [0.01, 0.5]    # the minibatch recipe runs at each
      measure:
        solved_below: 0.01              # squared error, on targets one apart
        minibatch_solved_below: 0.5     # the largest miss of any output
    quick:
      seeds: 5
      seeds_per_job: null
      recipes: {batches: [32], constant_lrs: [0.01]}
    smoke:
      seeds: 2
      data: {corner_depths: [4, 8], diagonal_cells: [9, 17], correlated_copies: [5]}
      minibatch: {epochs: 10}
      train: {steps: 100}
      recipes: {steps: 50}

  source-autoencoder:
    paper:
      seeds: 10
      seeds_per_job: 1
      data:
        levels: 21
        corner_depths: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.4, 1.5]
        correlated_shares:              # Gaussian draws for each lattice point
          [0.03, 0.06, 0.09, 0.12, 0.15, 0.18, 0.21, 0.24, 0.27, 0.3, 0.33, 0.36, 0.39, 0.42]
        correlation: 0.9
      train:
        hidden: 16
        latents: 6
        initial_scale: 0.1
        batch: 512
        steps: 100000
        warm_up: 1000
        lr: 0.005                       # the peak of a cosine decay
        reconstruction_cost: 10
        activity_cost: 0.1
        negativity_cost: 10
        weight_cost: 0.001
      larger_starts: [0.3, 1.0]         # other initial scales, on three conditions
      measure:
        solved_below: 0.001             # squared error, on standardised sources
        neighbours: 2
        noise: 0.01
    gpu: {seeds_per_job: 5}
    quick:
      seeds: 5
      seeds_per_job: 5
      data: {corner_depths: [0.7, 1.0, 1.4], correlated_shares: [0.21, 0.42]}
      train: {batch: 64, steps: 200000}
      larger_starts: [1.0]
    smoke:
      seeds: 2
      data: {levels: 7}
      train: {steps: 200, warm_up: 20}

  qlae:
    paper:
      seeds: 40
      seeds_per_job: 5
      data:
        images: room                    # the rendered stand-in, or isaac3d
        image_size: 32
        corner_depths: [0.1, 0.6, 1.0, 1.3, 1.5]
        correlated_shares: [0.1, 0.13, 0.175, 0.2]  # Gaussian draws for each image
        correlation: 0.9
      train:
        widths: []                      # of the convolutional stages; with none, perceptrons
        blocks: 2                       # these three are the convolutional model's
        style_width: 256
        clip_value: 1.0
        components: 32                  # these two are the perceptrons'
        hidden: 64
        latents: 8
        levels: 6
        batch: 16
        steps: 20000
        lr: 0.003
        schedule: plateau               # constant for half the steps, then falling linearly
        weight_decay: 1.5
      measure:
        solved_below: 0.1               # share of the variance between images
    gpu:
      device: cuda
      seeds: 4
      seeds_per_job: 1
      data: {images: isaac3d, image_size: 128}
      train:
        widths: [16, 32, 64, 128, 256]
        steps: 100000
        lr: 0.0002
        schedule: constant
        weight_decay: 0.1
    quick:
      seeds: 8
      seeds_per_job: 8
      data: {corner_depths: [1.0, 1.5], correlated_shares: [0.1, 0.2]}
    smoke:
      seeds: 2
      data: {image_size: 8, corner_depths: [1.3], correlated_shares: [0.175]}
      train: {steps: 10}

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
          cooling: 0.1         # the last share of the run, over which lr falls to 0
          clip_norm: 2
          error_cost: 1
          activity_cost: 0.5
          negativity_cost: 10  # the paper's 5, on twice the mean square
          weight_cost: 0.02
        relu:
          neurons: 16
          steps: 40000
          lr: 0.00075
          cooling: 0.1
          clip_norm: 2
          error_cost: 5
          activity_cost: 0.5
          negativity_cost: 0
          weight_cost: 0.01
      measure:
        window: 0.2            # how near a bin of the spectrum must be to a frequency
        solved_below: 0.025    # mean squared error: a twentieth of a wave's variance
    quick:
      data: {pairs: 4}
    smoke:
      data: {pairs: 2}
      train: {linear: {steps: 300}, relu: {steps: 300}}

  teacher-student:
    paper:
      seeds: 6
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
        batch: 128
        lr: 0.002
        clip_norm: 2
        activity_cost: 0.1
        weight_cost: 0.1
      measure:
        learned_r2: 0.95              # held out, for each output
    quick:
      seeds: 3
      seeds_per_job: null
      data: {levels: [0.025, 0.075]}
      train:
        teachers: {sequences: 2000, test_sequences: 1000}
        steps: 10000
        batch: 32
    smoke:
      seeds: 2
      seeds_per_job: 2
      data: {levels: [0.05]}
      train:
        teachers: {sequences: 100, test_sequences: 100}
        steps: 200

  sequence-memory:
    paper:
      seeds: 5
      seeds_per_job: 1
      train:
        sweep:
          neurons: 128                  # at the start; copies are merged and silent ones dropped
          rounds: 20                    # of search, and at most as many of polishing
          weight_cost: 4.0e-6           # the authors' effective cost of the readout
          other_weight_costs: [1.0e-9, 1.0e-7, 1.0e-4, 1.0e-3, 1.0e-2, 1.0e-1]
        with_authors_loss: true         # only panel x6 shows those runs
        authors:                        # their own loss, a sum over trials and steps
          neurons: 35
          activity_weight: 500
          weights_weight: 0.005
          fit_weight: 1.0e+5
          negativity_weight: 1.0e+4
          ridge: 1.0e-4
          free_error: 0.01
          rounds: 100                   # of the solver
          steps: 15000                  # of Adam; they took up to 80 million
          lr: 1.0e-2                    # the peak of a cosine decay
      measure: {fit_error: 1.0e-3, negativity: 1.0e-3, drift: 1.0e-4}
    quick:
      seeds: 2
      seeds_per_job: null
      train:
        sweep: {other_weight_costs: [1.0e-3]}
        with_authors_loss: false
    smoke:
      seeds: 1
      train:
        sweep: {neurons: 48, rounds: 2, other_weight_costs: [1.0e-2]}
        with_authors_loss: true
        authors: {rounds: 1, steps: 20}

  cued-memory:
    paper:
      seeds: 5
      train:
        neurons: 30
        rounds: 20
        weight_cost: 1.6667e-4          # the authors' 0.25 / 25, over their 60 summed states
      measure: {fit_error: 1.0e-3, negativity: 1.0e-3, drift: 1.0e-4}
    quick:
      seeds: 3
    smoke:
      seeds: 2
      train: {rounds: 2}

  image-memory:
    paper:
      seeds: 5
      train:
        neurons: 100
        rounds: 20
        weight_cost: 8.3333e-3          # the authors' 1, over their 120 summed states
      measure: {fit_error: 1.0e-3, negativity: 1.0e-3, drift: 1.0e-4}
    quick:
      seeds: 2
    smoke:
      seeds: 2
      train: {rounds: 3}

  object-tracking:
    paper:
      seeds: 5
      train:
        neurons: 64
        rounds: 15
        weight_cost: 1.0
        random_share: 0.2               # of rooms, as the authors ran it; the rest are lined up
        other_random_shares: [0.8]      # the text's
        cross_entropy: 0.01             # the most allowed, in nats an object
      measure:
        tolerances: {fit_error: 1.0e-3, negativity: 1.0e-3, drift: 1.0e-4}
        test_rooms: 1000
        test_moves: 50
        least_accuracy: 0.99
    quick:
      seeds: 2
      train: {other_random_shares: []}
    smoke:
      seeds: 1
      train: {rounds: 2, other_random_shares: [0.8]}
      measure: {test_rooms: 50}

  reward-location:
    paper:
      seeds: 5
      train:
        neurons: 64
        rounds: 20
        weight_cost: 0.1                # the authors' 0.01 on the weights, over 0.1 on the activity
        fixed_shares: [0, 0.25, 0.5, 0.75, 1]  # of rooms; in the rest the reward is anywhere
        walk_states: 25
      measure: {fit_error: 1.0e-3, negativity: 1.0e-3, drift: 1.0e-4}
    quick:
      seeds: 2
      train: {fixed_shares: [0, 0.75, 1]}
    smoke:
      seeds: 2
      train: {rounds: 2, fixed_shares: [0, 1]}

  gene-tiling:
    paper:
      measure:
        offset: 0.5  # a gene in the middle of each quadrant
        width: 0.6
        other_widths: [0.2, 0.3, 0.4, 0.5, 0.7, 0.8, 1.0]
        resolution: 90
        cells_per_side: 15

  gem-weights:
    paper:
      seeds: 3
      data: {images: mnist}
      train:
        hidden_side: 8
        direct: {steps: 10000, batch: 64, lr: 0.002}
        random_basis: {genes: 800, steps: 500, batch: 256, lr: 0.03}  # a step costs the same at any batch
        gem: {genes: 25, steps: 5000, batch: 64, lr: 0.01}
        sgem: {genes: 25, steps: 5000, batch: 64, lr: 0.01}
      measure: {solved_above: 0.8}  # test accuracy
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
      measure: {solved_above: 0}

  transfer:
    paper:
      seeds: 10
      seeds_per_job: 3
      more_genes: 100    # a second reading of `genes`, from the authors' later work
      data: {digits: mnist, shapes: fashion-mnist, validation: 5000}
      train:
        hidden_side: 28  # 784 hidden units
        genes: 30        # the supplement doesn't say
        batch: 64
        stopping: {most_steps: 30000, check_every: 1000, check_images: 512, patience: 2}
        authors:
          source_lr: 0.01
          mlp_readout_lr: 0.01
          evolution_lr: 0.001
          learning_lr: 0.0005
        controlled:
          mlp_lrs: [0.001, 0.01]
          sgem_lrs: [0.003, 0.01]
          readout_penalty: 30  # a weight's prior precision, on whitened features
          readout_iterations: 500
      measure: {solved_above: 0.2}  # twice chance: the claims are about how high accuracy is
    quick:
      seeds: 3
      data: {digits: digits, shapes: letters, validation: 512}
      train:
        hidden_side: 14
        stopping: {most_steps: 1000, check_every: 250}
    smoke:
      seeds: 2
      more_genes: 8
      train:
        hidden_side: 4
        genes: 5
        stopping: {most_steps: 20, check_every: 10}
      measure: {solved_above: 0}

  denoising:
    paper:
      seeds: 5
      data: {images: mnist, erased: 0.1}
      train:
        hidden_side: 10
        gem_genes: 10
        sgem_genes: 50
        width: 0.3  # the supplement gives no width and no rate; these are the authors' usual ones
        lr: 0.01
        steps: 5000
        batch: 64
      measure: {solved_below: 0.25}  # the mean image scores 0.26
    quick:
      seeds: 3
      data: {images: digits}
      train: {steps: 1000}
    smoke:
      seeds: 2
      train: {steps: 20}
      measure: {solved_below: 1}

  compression:
    paper:
      seeds: 5
      seeds_per_job: 3
      data: {images: mnist}
      train:
        hidden_side: 8
        sgem_first_rule: 0.1  # so that it starts at the loss of a guess
        batch: 64
        lr: 0.01
        last_lr: 0.001
        lr_falls_after: 0.5
        checkpoints: [500, 2000]
        direct: {sizes: [2, 4, 8, 16, 64], steps: 5000}  # hidden neurons
        gem: {sizes: [1, 3, 5, 9, 15, 30], steps: 5000}
        sgem: {sizes: [3, 5, 10, 15, 22, 30], steps: 5000}
        random_basis: {sizes: [10, 30, 100, 300, 1000], steps: 1000}
      measure: {solved_above: 0.15}  # chance is 0.1, and one gene gets little more
    quick:
      seeds: 2
      data: {images: digits}
      train:
        direct: {sizes: [2, 8, 64], steps: 1000}
        gem: {sizes: [3, 9, 30], steps: 1000}
        sgem: {sizes: [5, 10, 30], steps: 1500}
        random_basis: {sizes: [10, 50, 150], steps: 300}
    smoke:
      train:
        direct: {sizes: [4], steps: 20}
        gem: {sizes: [3, 9], steps: 20}
        sgem: {sizes: [10], steps: 20}
        random_basis: {sizes: [10], steps: 20}
      measure: {solved_above: 0}

  training-structure:
    paper:
      seeds: 10
      seeds_per_job: 5
      data: {images: mnist}
      train:
        hidden_sides: [10, 10]
        genes: [3, 5, 10, 30]
        initialisations: [meta-learning, wrapper, mnist-scripts]  # the authors' three, for GEM
        sgem_first_rule: 0.1  # so that it starts at the loss of a guess
        batch: 64
        lr: 0.01
        small_genes_lr: 0.001  # the lowest training loss of 0.01, 0.003 and 0.001; 0.01 diverges
        snapshots: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20,
                    21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 40, 50, 60, 70, 80, 90, 100,
                    200, 300, 400, 500, 600, 700, 800, 900, 1000,
                    2000, 3000, 4000, 5000, 6000, 7000, 8000, 9000, 10000]
      measure: {solved_above: 0.2, restarts: 3, components: 3, distance_images: 1000}
    quick:
      seeds: 4
      data: {images: digits}
      train:
        genes: [3, 10, 30]
        initialisations: [meta-learning, wrapper]
        snapshots: [1, 3, 8, 16, 40, 100, 200, 500, 1000, 2000]
      measure: {restarts: 2, distance_images: 500}
    smoke:
      seeds: 2
      train:
        hidden_sides: [3, 3]
        genes: [3, 10]
        initialisations: [meta-learning, wrapper, mnist-scripts]
        snapshots: [1, 5, 20]
      measure: {solved_above: 0, distance_images: 100}

  crossing:
    paper:
      seeds: 5
      seeds_per_job: 3
      train:
        hidden_side: 5
        genes: {gem: 10, sgem: 100, random_basis: 1000}  # enough for each to solve the task
        steps: 10000                                     # the rest is what-where's recipe
        lr: 0.03
        energy_cost: 0.01
        first_energy_cost: 1.0
        cost_falls_between: [0.5, 0.8]
      measure: {solved_below: 0.01, restarts: 10}
    quick:
      seeds: 2
      train: {steps: 3000, genes: {sgem: 64, random_basis: 400}}
    smoke:
      train: {steps: 50, genes: {sgem: 10, random_basis: 20}}
      measure: {restarts: 2}
