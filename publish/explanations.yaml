# What each verdict at `paper` means. `make publish` refuses a verdict other than the one given here.
# A claim that does not hold has a `cause`, which picks its heading on the page. Measured numbers
# stay out of these sentences: the page takes them from the tables.

lambda-free:
  verdict: holds
  why: The weight cost scales the best code, and never changes which kind it is.
corner-not-centre:
  verdict: holds
  why: Only points on the hull enter the inequality's left side, and a corner moves the hull most.
cut-size:
  verdict: holds
  why: The saving shrinks with the cut, and the smallest cuts stay modular.
corners-two:
  verdict: holds
  why: A search that makes no use of the theorem finds no cheaper mixed neuron.
corners-converse:
  verdict: holds
  why: For every such support, a linear programme finds a weighting that mixes.
corners-pairwise:
  verdict: fails
  cause: error
  why: >-
    Every pair of three sources can show all its corners while the cube lacks some of its own, and
    a neuron that points at a missing corner then needs less bias. The theorem is right for two
    sources, and for more if all corners of the box are present.
one-hot-mixes:
  verdict: fails
  cause: error
  why: >-
    Eq. 42 gives the mixed neuron a bias of 1, where it needs D − 2 to stay nonnegative. With that
    bias it saves energy for three items, and only ties with the modular code for more.
frequency-theory:
  verdict: holds
  why: The exact ratio also covers the case that the paper's proof leaves open.
recurrent-cost:
  verdict: holds
  why: The bound is right. To reach it, a frequency's sine and cosine must also be equally long.
l1-cost:
  verdict: fails
  cause: error
  why: >-
    Full corners tie, as the paper says. But Eq. 85 merges two neurons into one, which loses a
    dimension of the code, and with the readout counted no cut of one corner paid. The fault in the
    argument is certain. That nothing mixes rests on local searches.
relu-optimal:
  verdict: holds
  why: Free tuning curves converge to the paper's ReLU, to rounding.
five-and-three:
  verdict: fails
  cause: not replicated
  why: >-
    The order is the paper's, with half-plane codes mixing first, and one reading of a half-plane
    code gives its three. No staircase cut gives its five for linear codes.

theorem:
  verdict: holds
  why: Gradient descent, which shares no code with the solver, finds what the inequality predicts.
one-point:
  verdict: holds
  why: Every seed changes sides with that one point.
orthogonal-inputs:
  verdict: holds
  why: Rotating the inputs leaves each network's verdict as it was.

angle-bias:
  verdict: holds
  why: The correlation is unbiased only at zero, though. Elsewhere noise shrinks it.
difference-scheme:
  verdict: holds
  why: It is exact to rounding, where plain averaging is not.

corner-vs-diagonal:
  verdict: holds
  why: >-
    Clearly with minibatches, whose curves follow the authors'. With the full batch it holds
    narrowly: those networks also mix without the diagonal, and the conditional score shows no
    clear gap.
corner-vs-correlated:
  verdict: holds
  why: Under both recipes the gap is clear, with either score.
diagonal-modular:
  verdict: inconclusive
  cause: setting
  why: >-
    It holds with minibatches at the cost that we infer from the authors' saved networks, and our
    curve then follows theirs. With the full batch our networks find a mixed code of slightly less
    energy, so the objective alone does not keep them modular.
one-corner-point:
  verdict: holds
  why: Under both recipes one missing cell hardly moves the score, and a deep cut lowers it.
what-where-constraints:
  verdict: inconclusive
  cause: undecided
  why: >-
    Five of the six parts hold. Without the constraints, the two-output network scores a little
    above its randomly rotated neurons, and the interval just reaches the limit.
half-planes:
  verdict: holds
  why: >-
    The trained neurons have the tuning that App. D derives. With minibatches just four stay
    active, as in the authors' saved networks.
mixed-relus:
  verdict: holds
  why: After the deepest cut, neurons are close to the bias-free ReLU of their own linear component.

autoencoder-corner:
  verdict: inconclusive
  cause: undecided
  why: >-
    The gap is clear and has the paper's sign, and the corner's curve follows the authors'. Two
    runs, one correlated and one independent, do not reconstruct their sources. We keep them, and an
    unsolved run leaves a claim undecided. Nothing here counts against the paper.
autoencoder-halves:
  verdict: inconclusive
  cause: undecided
  why: >-
    Nearly all our latents are straight lines over a whole source, as in the linear theory, and only
    one unsolved run keeps the claim from failing. That is a fact about our training, which does not
    reach the least loss. Networks trained in another way could encode halves.
autoencoder-constraints:
  verdict: inconclusive
  cause: undecided
  why: >-
    The constraints plainly matter: without them the score is near zero. With them, most runs are
    almost perfectly modular and a few end in local minima. We keep those. They spread the
    interval across the threshold, and one does not reconstruct its sources.

qlae-corner:
  verdict: untested
  cause: untested
  why: >-
    The paper's model needs a GPU and the Isaac3D images. A small one on rendered images exercises
    the method, and is no evidence about the claim.

linear-frequency:
  verdict: inconclusive
  cause: undecided
  why: >-
    The order is the paper's, by a wide margin. One harmonic network ends just above our limit on
    error, which is probably too strict for this objective. We did not move it after seeing the result.
relu-frequency:
  verdict: holds
  why: Harmonics mix, and the other pairs stay largely apart.

student-range:
  verdict: holds
  why: In every seed. Correlation alone lowers the score too, though far less.
student-correlated:
  verdict: inconclusive
  cause: undecided
  why: >-
    Correlation lowers the score in five seeds of six, and the interval spans our limit. The paper's
    levels of correlation are not given, and may be lower than ours.

xie-with:
  verdict: holds
  why: With independent ranges the best code keeps the two memories orthogonal.
xie-without:
  verdict: inconclusive
  cause: setting
  why: >-
    It holds at the authors' effective weight cost and above. The monkeys' code aligns under every
    reading, though less than in the authors' saved network. At the smallest costs the one-hot code
    stays orthogonal.
xie-circle:
  verdict: holds
  why: At the authors' effective weight cost. One larger cost aligns it slightly.
first-larger:
  verdict: holds
  why: By more than in the monkeys. The ratio falls as the weight cost rises.
xie-mixed:
  verdict: inconclusive
  cause: setting
  why: >-
    It holds at the authors' effective weight cost and at every other but the largest, where our
    networks' neurons mix under either sampling. Correlated sequences give some cross-tuning too.
xie-recordings:
  verdict: untested
  cause: untested
  why: The recordings are not ours to ship. [recordings.md](recordings.md) says how to add them.
memory-correlation:
  verdict: holds
  why: >-
    Correlated sequences barely align. Correlated colours align less than those without replacement,
    and not at all if the cue biases are left out.

cued-with:
  verdict: holds
  why: With and without the cue biases of Eq. 125.
cued-without:
  verdict: inconclusive
  cause: setting
  why: >-
    It holds without cue biases, as the authors ran it. With the biases of Eq. 125, merely correlated
    colours align too.
cued-equal:
  verdict: holds
  why: The task treats the two colours alike, so neither can be favoured.

time-and-image:
  verdict: holds
  why: The network hands each image from one group of neurons to the next.

objects-modular:
  verdict: holds
  why: Nearly every neuron follows one object, although the objects are correlated.
objects-hidden:
  verdict: holds
  why: The false tuning is weak, but the score ignores strength.

reward-scattered:
  verdict: holds
  why: >-
    While any room has a scattered reward, every pair of position and displacement occurs, and each
    neuron follows one of the two.
reward-fixed:
  verdict: holds
  why: >-
    A group of evenly mixed neurons appears, as in the theory's exact optimum. The conditional score
    is the evidence, since the authors' score falls here even for a perfectly modular code.

four-genes:
  verdict: holds
  why: At most widths of the genes, provided that an "and" rule excludes the genes it does not name.

spatial-weights:
  verdict: holds
  why: S-GEM's weights are sums of Gaussians, before any training.

mlp-transfer:
  verdict: holds
  why: >-
    At the public scripts' learning rate, more than nine in ten of our MLP's hidden units are dead.
    Scored by its best check, as those scripts score, it is at about the mark on MNIST.
sgem-transfer:
  verdict: inconclusive
  cause: setting
  why: >-
    The supplement does not give the number of genes. With thirty, the new dense readout is near the
    stated range and the evolving one is below it. With a hundred, scored by the best check as the public
    scripts score, every mean reaches the range, though one interval still spans its lower end.
sgem-beats-mlp:
  verdict: inconclusive
  cause: setting
  why: >-
    S-GEM leads on average under every reading, and only one interval reaches zero. Nothing here counts
    against the supplement. The order reverses once the MLP's learning rate is tuned.
sgem-beats-tuned-mlp:
  verdict: fails
  cause: setting
  why: >-
    The supplement makes no such comparison, and does not state the MLP's learning rate. In our runs
    the public scripts' rate kills most ReLUs. Validation picks a lower one, with which most units
    live and the MLP transfers better than either S-GEM.
untrained-sgem:
  verdict: inconclusive
  cause: undecided
  why: >-
    The order holds on Fashion-MNIST. On MNIST an untrained S-GEM does about as well as one trained on
    clothes, so there the Gaussians do nearly all the work.
direct-training:
  verdict: inconclusive
  cause: setting
  why: >-
    The MLP passes both marks. S-GEM's final network falls a little short, and its mean passes them
    when scored as the public scripts score it, by the best of many small checks.

parameter-counts:
  verdict: holds
  why: Two counts are exact. GEM's is short by one number a gene, which the authors' layer leaves unused.
equal-denoising:
  verdict: fails
  cause: threshold
  why: >-
    The supplement says only "competitive", and "equally" is ours. All three restore digits, the
    encoded ones less well: a genome passes only as many numbers about an image as it has genes.
local-filters:
  verdict: holds
  why: S-GEM's Gaussians are fixed, so its filters are smooth before any training.

q-rises-falls:
  verdict: inconclusive
  cause: setting
  why: >-
    The supplement does not say how its graph treats negative weights. On positive weights alone Q
    rises and falls much as described, though it peaks later, so that may well be the authors' graph.
    On absolute weights it rises and stays up.
q-accuracy:
  verdict: inconclusive
  cause: undecided
  why: >-
    Every mean has the supplement's order. On positive weights the direct network peaks where it says,
    but GEM's Q is so flat that its peak varies widely between seeds. On absolute weights the direct
    network has no real peak.
gem-q:
  verdict: holds
  why: Fewer genes give a higher Q from the first batch, on either graph.
gem-q-relaxes:
  verdict: fails
  cause: not replicated
  why: >-
    With many genes our Q hardly rises, and it moves most with few, on either graph. The supplement
    gives neither its initial weights nor its learning rate here.
sgem-q:
  verdict: holds
  why: For every gene count and snapshot, on either graph.
within-distance:
  verdict: fails
  cause: not replicated
  why: >-
    The direct network does overshoot early. But the clearest lasting overshoot is the largest S-GEM's,
    which the supplement has level off, and with z-scored activity the distance falls in every network.
    The supplement does not define this distance, and ours depends on our initial weights.
between-distance:
  verdict: inconclusive
  cause: setting
  why: >-
    With z-scored activity both S-GEMs overshoot. With the activity as it is the larger does, and
    with ten genes the seeds differ too much to say. Nothing here counts against the supplement.

gem-pca:
  verdict: fails
  cause: not replicated
  why: >-
    Like PCA, a one-layer GEM projects an image on as many directions as it has genes, and the
    supplement may mean no more. Our directions are not the principal ones, even without their random
    starting values: a classifier's loss rewards telling classes apart, not keeping variance.
