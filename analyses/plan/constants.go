package plan

// constants holds all that was fitted to measured runs. A pair is for plain kernels, then the others.
// TestRefit derives them again, and measures them with each source, model and GPU left out in turn.
type constants struct {
	// matmul is the share of peak that large matrix products sustain, and attention the same for
	// causal flash attention. They differ by architecture, since power and kernels lag behind the peak.
	matmul, attention [architectures]float64
	// The attention kernel of older software was written for Ampere. portedAttention is its share of peak on Hopper.
	// genericAttention is the share that PyTorch's own kernel reaches on the other architectures.
	portedAttention, genericAttention float64
	// untunedMatmul is the rate of Blackwell's matrix products without fused kernels, over that with them.
	untunedMatmul float64
	// speedup is the rate of each format's arithmetic over that of 16 bits. Power limits it, and not the peak.
	speedup [formats]float64
	// castBytes is the memory traffic of scaling and casting to a narrow format, per value and pass:
	// with other kernels, and with fused ones.
	castBytes [2]float64
	// streamBytes is the memory traffic of a layer's norms and residuals, per hidden value and pass.
	streamBytes [kernelKinds]float64
	// scoreBytes is that of mask, softmax and dropout without flash attention, per score and pass.
	scoreBytes float64

	// link is the share of the fast link's bandwidth that a collective sustains.
	link [2]float64
	// round is the seconds that a collective waits for each doubling of its group.
	round [2]float64
	// tensorOverlap and expertOverlap are the shares of Scenario.Overlap that tp and the experts reach.
	tensorOverlap, expertOverlap float64

	// grouped is the rate of the experts' grouped product over that of an ordinary one.
	grouped float64
	// routingBytes is the memory traffic of sorting tokens by expert and back, per routed value and pass.
	routingBytes float64
	// Where the host launches the experts, a GPU idles for routingSeconds in each expert layer while
	// the host learns how many tokens each expert has. The launches take the host expertLaunch seconds.
	routingSeconds, expertLaunch float64

	// fragmentation is the share of allocated memory that the allocator wastes on top. The second is not
	// fitted, since no tuned run is known that ran out of memory.
	fragmentation [2]float64
	// gatheredTensors is how many whole-sequence tensors stay pinned by tensor-parallel collectives,
	// whose memory is reused only once their stream has caught up. The allocator waits for that when
	// it runs short, so they take at most mostPinned times the allocated memory.
	gatheredTensors, mostPinned float64
	// cached is the memory that the allocator has available for the loss, as a multiple of the activations.
	cached float64
}

var fitted = constants{
	matmul:          [architectures]float64{0.762, 0.68, 0.576, 0.728, 0.553},
	attention:       [architectures]float64{0.33, 0.522, 0.394, 0.468, 0.341},
	portedAttention: 0.188, genericAttention: 0.0593, untunedMatmul: 0.843, speedup: [formats]float64{1, 1.85, 1.82, 3.17},
	castBytes: [2]float64{3.52, 1.85}, streamBytes: [kernelKinds]float64{77.9, 35.6, 24}, scoreBytes: 11.1,
	link: [2]float64{0.657, 0.745}, round: [2]float64{5.26e-5, 1.07e-5}, tensorOverlap: 0.818, expertOverlap: 0.61,
	grouped: 0.848, routingBytes: 5.94, routingSeconds: 0.00275, expertLaunch: 0.00696,
	fragmentation: [2]float64{0.1, 0.04}, gatheredTensors: 80, mostPinned: 0.75, cached: 1.5,
}

// Constants that are counted or assumed, and not fitted.
const (
	valueBytes      = 2 // a weight or an activation
	masterBytes     = 4 // the optimizer's copy of a weight
	logitBytes      = 6 // a logit, and its 32-bit copy for the loss
	fusedLogitBytes = 4 // a logit, and its gradient
	lossScratch     = 8 // two more 32-bit copies, which a loss may make
	keptScoreBytes  = 5 // an attention score, its softmax and its dropout mask

	routingCopies = 2   // of the routed tokens, which exist beside the kept one while they are sorted and sent
	startKeys     = 128 // flash attention works on tiles, which costs each query about one tile of keys

	updateTraffic     = 30 // bytes that the optimizer reads and writes per parameter
	accumulateTraffic = 6  // bytes per parameter to add a micro-batch's gradient to the total, in a kernel of its own
	lossTraffic       = 20 // bytes per logit, forward and backward
	fusedLossTraffic  = 8
	// scaledBiasTraffic is the bytes per value to scale an expert's bias by the router's weight, add it,
	// join the experts' outputs and cast them, all in 32 bits.
	scaledBiasTraffic = 28
	// softmaxWidth is the width of a key and a value below which Blackwell waits for the softmax, and not for the products.
	softmaxWidth = 256

	networkShare = 0.9  // of the line rate between nodes, after headers
	hopSeconds   = 3e-6 // each step of a ring that leaves the domain
	meshLinks    = 7    // of an AMD GPU
	// A step waits for its slowest GPU, and a larger job has a slower one. Published runs that differ only
	// in size, from 1,024 to 16,384 GPUs, lose about this much more than their traffic explains for each doubling.
	largeJob, slowdownPerDoubling = 1024, 0.01
	// layerLaunch is the seconds that the host takes to launch one layer's kernels, forward and backward.
	layerLaunch = 1e-3
)

// UsualOverlap is the share of traffic that a tuned run hides, given computation to hide it behind.
// The rest is the first and last piece, and the cores that the transfer takes.
const UsualOverlap = 0.9

// tightHeadroom is the share of a GPU's memory below which a fit is too close to trust.
const tightHeadroom = 0.1

const (
	giga = 1e9
	tera = 1e12
	gib  = 1 << 30
)
