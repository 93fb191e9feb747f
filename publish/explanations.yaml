# Why each claim has its verdict at `paper`. `make publish` refuses a verdict other than the one here.
# Measured numbers stay out of these sentences: the page takes them from the tables.

lambda-free:
  verdict: holds
  why: The weight cost scales the best code, and never changes which kind it is.
corner-not-centre:
  verdict: holds
  why: Only points on the hull enter the inequality's left side, and a corner moves the hull most.
cut-size:
  verdict: holds
  why: The energy that mixing saves shrinks with the cut, and the smallest cuts stay modular.
corners-two:
  verdict: holds
  why: A search that makes no use of the theorem finds no cheaper mixed neuron.
corners-converse:
  verdict: holds
  why: For every support that lacks a corner, a linear programme finds a weighting that mixes.
corners-pairwise:
  verdict: fails
  why: Every pair of three sources can show all its corners while the cube lacks some of its own,
    and a neuron that points at a missing corner then needs less bias.
one-hot-mixes:
  verdict: fails
  why: Eq. 42 gives the mixed neuron a bias of 1 where it needs D − 2, and with that bias mixing
    saves energy for three items and only ties for more.
frequency-theory:
  verdict: holds
  why: The exact ratio mixes harmonics alone, also in the case that the paper's proof leaves open.
recurrent-cost:
  verdict: holds
  why: No random code beats the bound, and a modular one reaches it if each frequency's sine and
    cosine are equally long.
l1-cost:
  verdict: fails
  why: Eq. 85 merges two neurons into one, which loses a dimension of the code, and with the readout
    counted our local searches find no cut of one corner at which mixing pays.
relu-optimal:
  verdict: holds
  why: Free tuning curves converge to the paper's ReLU, to rounding.
five-and-three:
  verdict: fails
  why: Half-plane codes do mix first, and one reading of them gives the paper's three cells, but
    no staircase of five cells mixes a linear code.

theorem:
  verdict: holds
  why: Gradient descent, which shares no code with the theory, finds what the inequality predicts.
one-point:
  verdict: holds
  why: Every network is mixed without that one point, and modular with it.
orthogonal-inputs:
  verdict: holds
  why: The input weights can undo any rotation at no cost, so this only tests our code.

angle-bias:
  verdict: holds
  why: Noise pulls equal angles apart and leaves a correlation of zero at zero, though it shrinks
    any other correlation.
difference-scheme:
  verdict: holds
  why: The scheme is an identity for additive codes, so this only tests our code.

corner-vs-diagonal:
  verdict: holds
  why: Under both recipes a cut corner scores lower. The gap is large with minibatches, whose
    curves follow the authors', and small with the full batch.
corner-vs-correlated:
  verdict: holds
  why: Under both recipes a cut corner scores clearly lower than correlation, with either score.
diagonal-modular:
  verdict: depends
  why: Small batches at a high energy cost stay modular, as the authors' networks do. The full
    batch finds a mixed code of slightly less energy. The authors' training code is not public.
one-corner-point:
  verdict: holds
  why: Under both recipes one missing cell hardly moves the score, and a deep cut lowers it.
what-where-constraints:
  verdict: holds
  why: With the constraints every form of the task is modular. Without them it scores near its
    own randomly rotated neurons.
half-planes:
  verdict: holds
  why: Under both recipes, each active neuron is close to a bias-free ReLU of one source.
mixed-relus:
  verdict: holds
  why: After the deepest cut, neurons are close to the bias-free ReLU of their own linear component.

autoencoder-corner:
  verdict: holds
  why: From the authors' small initial weights, a cut corner mixes the latents more than correlation
    does. From larger ones the gap closes.
autoencoder-halves:
  verdict: fails
  why: From the authors' small initial weights, nearly every latent is a straight line over a whole source.
    Halves are the rule only from much larger initial weights, and those networks score far below the
    paper's.
autoencoder-constraints:
  verdict: holds
  why: From the authors' small initial weights, constrained networks are modular and unconstrained
    ones are mixed.

qlae-corner:
  verdict: untested
  why: It needs the authors' convolutional model on Isaac3D, which takes a GPU. We have not run
    the gpu preset.
small-qlae-corner:
  verdict: holds
  why: Deep corner cuts lower the score more than equal correlation does. The effect is smaller
    than the spread between seeds, and its interval only just clears zero.

linear-frequency:
  verdict: holds
  why: Harmonics mix and the other pairs stay apart, with scores close to the authors'.
relu-frequency:
  verdict: holds
  why: Harmonics mix and the other pairs stay largely apart, though irrational pairs less so than
    the authors'.

student-range:
  verdict: holds
  why: Missing corners lower the student's score far more than equal correlation does.
student-correlated:
  verdict: inconclusive
  why: The score falls steadily as the teachers' correlation rises, so correlation does matter,
    but the seeds differ too much to tell whether the fall passes our limit for staying modular.

xie-with:
  verdict: holds
  why: With independent ranges, the best code keeps the two memories orthogonal at every weight
    cost.
xie-without:
  verdict: fails
  why: The monkeys' code aligns as in Fig. 4b, but the one-hot code, which the paper says aligns
    and does not show, stays orthogonal at the authors' weight cost and aligns only at far larger
    ones.
xie-circle:
  verdict: holds
  why: The circle code stays orthogonal at the authors' weight cost, and aligns slightly at one
    much larger cost.
first-larger:
  verdict: fails
  why: The first memory is always the larger, but at the authors' weight cost it is nearly twice
    the second, and it comes near the monkeys' ratio only at far larger costs.
xie-mixed:
  verdict: holds
  why: At the authors' weight cost some neurons are tuned to both memories, and only without replacement;
    at the largest costs the difference is gone.
xie-recordings:
  verdict: untested
  why: The monkeys' weights are not ours to ship. Put them in data_dir to test it.
memory-correlation:
  verdict: holds
  why: As the authors ran the two tasks, merely correlated memories stay orthogonal, while those
    without replacement align.

cued-with:
  verdict: holds
  why: Independent colours stay orthogonal, with the cue biases of Eq. 125 and without them.
cued-without:
  verdict: holds
  why: Colours without replacement align about as much as in the authors' notebook.
cued-correlated:
  verdict: holds
  why: They stay orthogonal as the authors ran the model, though with the cue biases that Eq.
    125 prints they align.
cued-equal:
  verdict: holds
  why: The task treats the two colours alike, so neither can be favoured.

time-and-image:
  verdict: holds
  why: The outputs follow the images at one step only, so every network that solves the task has
    such neurons.

objects-modular:
  verdict: inconclusive
  why: Most neurons follow one object, but with the authors' share of lined-up rooms the best
    code mixes a little and its score lies at our limit; with the text's share it is modular.
objects-hidden:
  verdict: holds
  why: With the authors' share of lined-up rooms, the two known objects equally explain most of
    the hidden one's neurons; with the text's share they explain little.

reward-scattered:
  verdict: holds
  why: While any room has a scattered reward, every pair of position and displacement occurs,
    and each neuron follows one of the two.
reward-fixed:
  verdict: holds
  why: A group of evenly mixed neurons appears, as in the theory's exact optimum, and the score
    falls below a modular code's.

four-genes:
  verdict: holds
  why: All nine tiles and three filters appear at most widths of the genes, provided that an "and"
    rule excludes the genes that it does not name.

spatial-weights:
  verdict: holds
  why: S-GEM's weights are sums of Gaussians, so they are smooth before any training.

mlp-transfer:
  verdict: inconclusive
  why: Most of the MLP's units die at the scripts' learning rate, and it transfers poorly. Scored
    by its best check, as the authors score, it lies just above their mark on MNIST, within the
    seeds' spread.
sgem-transfer:
  verdict: depends
  why: The supplement does not give the number of genes. With a hundred, both arms reach the stated
    range by the authors' score. With thirty, the arm that evolves its output genes falls short.
sgem-beats-mlp:
  verdict: holds
  why: S-GEM leads in both directions, clearly so with a hundred genes. The order reverses once
    the MLP's learning rate is tuned.
sgem-beats-tuned-mlp:
  verdict: fails
  why: The supplement makes no such comparison. The scripts' learning rate kills most of the MLP's
    ReLUs. Validation picks a lower one, with which most units live and the MLP transfers better
    than either S-GEM.
untrained-sgem:
  verdict: inconclusive
  why: The order holds on Fashion-MNIST. On MNIST an untrained S-GEM does about as well as its
    twin that was trained on clothes, so there the Gaussians do nearly all the work.
direct-training:
  verdict: holds
  why: Both pass the marks when scored by the best check, as the authors score. S-GEM's final
    network falls a little short.

parameter-counts:
  verdict: fails
  why: Two counts are exact. The supplement's count for GEM has one number a gene more than the
    model learns, which matches a vector that the authors' layer registers and never uses.
equal-denoising:
  verdict: fails
  why: 'The supplement says only "competitive", and "equally" is ours. All three restore digits,
    the encoded ones less well: a genome passes only as many numbers about an image as it has
    genes.'
local-filters:
  verdict: holds
  why: S-GEM's Gaussians are fixed, so its filters are smooth before any training.

gem-pca:
  verdict: fails
  why: 'The supplement argues only that GEM, like PCA, keeps as many directions as it has genes.
    This test is ours: the directions are not the principal ones, since a classifier''s loss rewards
    telling classes apart, not keeping variance.'

q-rises-falls:
  verdict: holds
  why: On positive weights Q rises and falls as described. On absolute weights it rises and stays
    level, which only just escapes counting against the claim.
q-accuracy:
  verdict: holds
  why: On positive weights the direct network's Q peaks where the supplement says, and both encodings
    peak earlier. On absolute weights the direct network has no clear peak.
gem-q:
  verdict: holds
  why: After one batch GEM's weights are still a random matrix whose rank is the number of genes,
    and a lower rank gives a higher Q.
gem-q-relaxes:
  verdict: fails
  why: Q rises and relaxes only on positive weights, from the start in the authors' older wrapper,
    and there it moves about as much with few genes. From their other two starts it hardly rises.
sgem-q:
  verdict: holds
  why: S-GEM's Q is above the direct network's for every gene count and snapshot, on either graph.
within-distance:
  verdict: fails
  why: The clearest lasting overshoot is the largest S-GEM's, which the supplement has level off,
    and no start gives GEM's late fall. The supplement does not define this distance, and ours
    depends on the initial weights.
between-distance:
  verdict: holds
  why: With z-scored activity both S-GEMs overshoot. With the activity as it is only the larger
    clearly does.
