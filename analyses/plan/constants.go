package plan

// A calibration holds every constant that was fitted to measured runs.
// TestRefit derives them again, and measures them on each source in turn with that source left out.
type calibration struct {
	// matmul is the share of peak that large matrix products sustain, and attention the same for
	// causal flash attention. They differ by generation, since power and kernels lag behind the peak.
	matmul, attention [generations]float64
	// link is the share of a node's internal bandwidth that a collective sustains.
	link float64
	// round is the seconds that a collective waits for each doubling of its group.
	round float64
	// streamBytes is the memory traffic of norms, residuals and casts, per hidden value and pass.
	streamBytes float64
	// scoreBytes is that of mask, softmax and dropout without flash attention, per score and pass.
	scoreBytes float64

	// fragmentation is the share of allocated memory that the allocator wastes on top.
	fragmentation float64
	// gatheredTensors is how many whole-sequence tensors stay pinned by tensor-parallel
	// collectives, whose memory is reused only once their stream has caught up.
	gatheredTensors float64
	// lossScratch is the bytes per logit of the 32-bit copies that a vocabulary-parallel loss may make.
	lossScratch float64
}

var calibrated = calibration{
	matmul:    [generations]float64{0.771, 0.675, 0.493},
	attention: [generations]float64{0.322, 0.182, 0.397},
	link:      0.595, round: 52.6e-6, streamBytes: 82.3, scoreBytes: 10.5,
	fragmentation: 0.1, gatheredTensors: 64, lossScratch: 8,
}

// Constants that are counted or assumed, and not fitted.
const (
	valueBytes     = 2  // a weight or an activation
	optimizerBytes = 12 // Adam's two moments and the master weight, 32 bits each
	logitBytes     = 6  // a logit, and its 32-bit copy for the loss
	keptScoreBytes = 5  // an attention score, its softmax and its dropout mask

	updateTraffic     = 30 // bytes that the optimizer reads and writes per parameter
	accumulateTraffic = 6  // bytes per parameter to add a micro-batch's gradient to the total
	lossTraffic       = 20 // bytes per logit, forward and backward

	networkShare = 0.9  // of the line rate between nodes, after headers
	hopSeconds   = 3e-6 // each step of a ring that leaves the node
	// launchSeconds is how long the host takes to launch one layer's kernels, forward and backward.
	launchSeconds = 1e-3
)

// UsualOverlap is the share of traffic that a tuned run hides, given computation to hide it behind.
// The rest is the first and last piece, and the cores that the transfer takes.
const UsualOverlap = 0.9

// Measured step times lay between these multiples of the estimate in nine runs out of ten,
// each run being estimated from constants fitted without its source.
const (
	lowFactor  = 0.90
	highFactor = 1.38
)

// tightHeadroom is the share of a GPU's memory below which a fit is too close to trust.
const tightHeadroom = 0.1

const (
	giga = 1e9
	tera = 1e12
	gib  = 1 << 30
)
