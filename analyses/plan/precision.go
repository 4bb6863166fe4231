package plan

// Precision is the format of the layers' matrix products, and of the inputs that they keep for
// the backward pass. Attention, the embedding and the output layer stay in 16 bits.
type Precision string

// The formats. Empty means BF16.
const (
	BF16  Precision = "bf16"
	FP8   Precision = "fp8"   // one scale for each tensor or row
	MXFP8 Precision = "mxfp8" // one scale for each 32 values
	NVFP4 Precision = "nvfp4" // one scale for each 16 values; on AMD's GPUs it stands for MXFP4
)

const formats = 4

// index gives the format's place in tables, or -1 if there is no such format.
func (p Precision) index() int {
	switch p {
	case "", BF16:
		return 0
	case FP8:
		return 1
	case MXFP8:
		return 2
	case NVFP4:
		return 3
	}
	return -1
}

// bytes is the size of one value, with its share of the scales.
func (p Precision) bytes() float64 {
	return [formats]float64{valueBytes, 1, 1 + 1.0/32, 0.5 + 1.0/16}[p.index()]
}
