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
    The order is the paper's, with half-plane codes mixing first, but both thresholds differ. We
    tried every staircase cut, and two readings of the half-plane condition.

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
    Narrowly. Our networks also mix without the diagonal, where the authors' stay modular, and the
    conditional score shows no gap.
corner-vs-correlated:
  verdict: holds
  why: The gap is wide with the paper's score and with the conditional one.
what-where-constraints:
  verdict: fails
  cause: threshold
  why: >-
    Five of the six parts hold. Without the constraints the two-output network's neurons point in
    arbitrary directions, as the paper says, but arbitrary directions in a plane score 2/π on
    average, which is above our limit. A better test would compare with that chance level.
half-planes:
  verdict: holds
  why: The trained neurons have the tuning that App. D derives.

autoencoder-corner:
  verdict: holds
  why: The corner's curve follows the authors'. Local minima, which we keep, make both of ours rougher.
autoencoder-halves:
  verdict: holds
  why: >-
    Only as the test is written, and the statement itself is not replicated. Most latents are
    straight lines over a whole source, which the test counts as ReLUs. With the kink held to the
    middle of the range, it fails.
autoencoder-constraints:
  verdict: inconclusive
  cause: undecided
  why: >-
    The constraints plainly matter: without them the score is near zero. With them, one run ends in a
    local minimum, with half as much loss again as the others. We keep it, and it spreads the
    interval across the threshold.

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
    The order is the paper's, by a wide margin. One harmonic network ends just above the limit on
    error that we had fixed, and other starts end at the same loss. So our limit is probably too
    strict for this objective, but we did not move it after seeing the result.
relu-frequency:
  verdict: holds
  why: Harmonics mix, and the other pairs stay largely apart.

student-range:
  verdict: holds
  why: In every seed. Correlation alone lowers the score too, though far less.

xie-with:
  verdict: holds
  why: With independent ranges the best code keeps the two memories orthogonal.
xie-without:
  verdict: fails
  cause: setting
  why: >-
    The effect has the paper's sign in both codes, but at the least energy it is small. The one-hot
    code stays under our threshold, and the monkeys' code barely clears it. Networks that are stopped
    before they converge align about as much as the authors', under either sampling.
xie-circle:
  verdict: holds
  why: At the authors' weight cost. One larger cost aligns it slightly.
first-larger:
  verdict: holds
  why: By more than in the monkeys. The ratio falls as the weight cost rises.
xie-mixed:
  verdict: inconclusive
  cause: setting
  why: >-
    Converged networks have a sizeable share of such neurons at one weight cost alone, and as large
    a share there with replacement. Networks that are stopped early have many.
xie-recordings:
  verdict: untested
  cause: untested
  why: The recordings are not ours to ship. [recordings.md](recordings.md) says how to add them.
memory-correlation:
  verdict: inconclusive
  cause: undecided
  why: >-
    Correlated memories do align less in both tasks, but the test gives no verdict unless
    `xie-without` holds.

cued-with:
  verdict: holds
  why: With and without the cue biases of Eq. 125.
cued-without:
  verdict: holds
  why: With the cue biases of Eq. 125, though, merely correlated colours align too.
cued-equal:
  verdict: holds
  why: The task treats the two colours alike, and so does the best network.

objects-modular:
  verdict: holds
  why: Nearly every neuron follows one object, although the objects are correlated.
objects-hidden:
  verdict: holds
  why: The false tuning is weak, but the score ignores strength.
time-and-image:
  verdict: holds
  why: The network hands each image from one group of neurons to the next.

four-genes:
  verdict: holds
  why: At most widths of the genes, provided that an "and" rule excludes the genes it does not name.
spatial-weights:
  verdict: holds
  why: It could hardly fail, since S-GEM's weights are sums of Gaussians.

parameter-counts:
  verdict: holds
  why: Two counts are exact. GEM's is short by one number a gene, which the authors' layer leaves unused.
equal-denoising:
  verdict: fails
  cause: not replicated
  why: >-
    All three restore digits, but the encoded ones less well, and other rates and widths did not
    help. A genome passes only as many numbers about an image as it has genes. GEM catches up once
    it has more parameters than the direct network.
local-filters:
  verdict: holds
  why: S-GEM's Gaussians are fixed, so its filters are smooth before any training.

q-rises-falls:
  verdict: inconclusive
  cause: setting
  why: >-
    The supplement does not say how its graph treats negative weights. On absolute weights, which we
    chose beforehand, Q rises and stays up, also at a tenth of the learning rate. The fall's interval
    ends at our threshold, so on another CPU the test can fail outright. On positive weights alone Q
    rises and falls much as described, so that may well be the authors' graph.
q-accuracy:
  verdict: inconclusive
  cause: setting
  why: >-
    The encoded networks do peak at a lower accuracy. On absolute weights the direct network has no
    real peak; on positive weights alone it peaks where the supplement says.
gem-q:
  verdict: holds
  why: Fewer genes give a higher Q from the first batch, on either graph.
gem-q-relaxes:
  verdict: fails
  cause: not replicated
  why: >-
    With many genes Q hardly rises, and it moves most with few, on either graph. The supplement gives
    neither its initial weights nor its learning rate here. A lower rate changes little. Smaller
    initial genes bring a rise with many genes, but do not flatten Q with few.
sgem-q:
  verdict: holds
  why: For every gene count and snapshot, on either graph.
within-distance:
  verdict: fails
  cause: not replicated
  why: >-
    The direct network does overshoot early, but its activity then keeps growing, and the distance
    with it; a lower learning rate damps that growth. At either rate, GEM with many genes ends at
    about its highest. The clearest lasting overshoot is the largest S-GEM's, which the supplement
    has level off. These distances follow the scale of the activity, and so depend on our initial
    weights.
between-distance:
  verdict: inconclusive
  cause: undecided
  why: The largest S-GEM overshoots clearly. With ten genes the seeds differ too much to say.

gem-pca:
  verdict: fails
  cause: not replicated
  why: >-
    Like PCA, a one-layer GEM projects an image on as many directions as it has genes, and the
    supplement may mean no more. The directions are not the principal ones, even without their random
    starting values: a classifier's loss rewards telling classes apart, not keeping variance. Weight
    decay moves them towards the principal ones, at a cost in accuracy.

mlp-transfer:
  verdict: holds
  why: >-
    At the authors' learning rate, more than nine in ten of its hidden units are dead. Scored by its
    best check, as the authors score, it is at about the mark on MNIST.
sgem-transfer:
  verdict: fails
  cause: setting
  why: >-
    The supplement does not give the number of genes. With the thirty that we chose, the new dense
    readout is near the stated range and the evolving one is below it. With a hundred, and the
    authors' scoring by the best check, both reach it.
sgem-beats-mlp:
  verdict: holds
  why: Under the authors' protocol. The order reverses once the MLP's learning rate is tuned.
sgem-beats-tuned-mlp:
  verdict: fails
  cause: setting
  why: >-
    This is our reading of the supplement's point, not a comparison that it makes. It does not state
    the MLP's learning rate, and the one in the authors' scripts kills most of its ReLUs. Validation
    picks a lower rate, with which most units live and the MLP transfers better than either S-GEM.
untrained-sgem:
  verdict: inconclusive
  cause: undecided
  why: >-
    The order holds on Fashion-MNIST. On MNIST an untrained S-GEM does as well as one trained on
    clothes, so there the Gaussians do the work, and the first task adds nothing that we can measure.
direct-training:
  verdict: fails
  cause: setting
  why: >-
    The MLP passes both marks. S-GEM's final network falls a little short, and its mean passes them
    when scored as the authors' scripts score it, by the best of many small checks.
