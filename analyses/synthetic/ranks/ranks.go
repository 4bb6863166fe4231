// Package ranks makes up the PyTorch traces of a data-parallel training job, for examples, tests
// and benchmarks. It is not for outside use.
//
// Each step loads a batch and runs a transformer forward and backward. The gradients of each layer
// are reduce-scattered while the next computes. Then come the optimizer and an all-gather.
package ranks

import (
	"cmp"
	"math/rand/v2"
	"time"
)

// Options describe a job. Ranks, Steps and Layers are needed.
type Options struct {
	Seed                 uint64
	Ranks, Steps, Layers int
	// Layer is the time of one layer's forward pass, and Transfer that of its gradients: 2 ms and 1 ms if 0.
	Layer, Transfer time.Duration
	// Exchange, unless it is 0, is the time of a blocking all-reduce in pairs of ranks after each
	// layer, as with a tensor parallelism of 2.
	Exchange time.Duration
	// World is the size of the whole job, if Ranks is only a part of it.
	World int
	// Noise is the share by which a kernel's time varies, and Jitter the most that loading a batch may take longer.
	Noise  float64
	Jitter time.Duration
	// The ranks in Late take LateBy longer to load each batch, and SlowerBy (a share) longer for each kernel.
	Late     []int
	LateBy   time.Duration
	SlowerBy float64
	// Attention multiplies the time of attention, unless it is 0.
	Attention float64
	// Frames is the number of Python frames around each launch, as with_stack=True records them.
	Frames int
	// Terse leaves out the launches, the operators and the details of kernels. Unranked leaves out the rank.
	Terse, Unranked bool
}

// A kernel is a part of a layer, with its share of the layer's forward time.
type kernel struct {
	name, op string
	share    float64
}

const (
	product     = "sm90_xmma_gemm_bf16bf16_bf16f32_f32_tn_n_tilesize128x256x64_cublas"
	gradient    = "sm90_xmma_gemm_bf16bf16_bf16f32_f32_nt_n_tilesize128x128x64_cublas"
	attentionOp = "aten::_flash_attention"
)

var (
	forward = []kernel{
		{"void rmsnorm_fwd_kernel<bf16, 4096>(Params)", "aten::rms_norm", 0.04}, {product, "aten::mm", 0.16},
		{"void flash::flash_fwd_kernel<Traits<128, 128, 64>, true>(Flash_fwd_params)", attentionOp, 0.15}, {product, "aten::mm", 0.59},
		{"void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<c10::BFloat16> >(int)", "aten::add", 0.06},
	}
	backward = []kernel{
		{gradient, "aten::mm", 1.18}, {"void flash::flash_bwd_kernel<Traits<128, 64, 128>, true>(Flash_bwd_params)", attentionOp, 0.38},
		{gradient, "aten::mm", 0.32}, {"void rmsnorm_bwd_kernel<bf16, 4096>(Params)", "aten::rms_norm", 0.14},
	}
	adam = kernel{"void at::native::multi_tensor_apply_kernel<TensorListMetadata<4>, FusedAdamMathFunctor<float, 4> >(int)", "aten::_fused_adam_", 0.02}
)

// An event is a kernel or a copy, in nanoseconds. Collective is the name of the operation, if it is one.
type event struct {
	kernel
	collective       string
	group, groupSize int
	start, duration  int64
}

type step struct {
	start, loaded, end int64
	events             []event
}

// A Job holds what each rank did.
type Job struct {
	Options
	steps  [][]step // by rank
	random *rand.Rand
	// When each rank's compute stream is free, and when the communication stream of all is.
	free     []int64
	linkFree int64
}

// Simulate runs the job.
func (o Options) Simulate() *Job {
	o.Layer, o.Transfer = cmp.Or(o.Layer, 2*time.Millisecond), cmp.Or(o.Transfer, time.Millisecond)
	o.World = max(o.World, o.Ranks)
	j := &Job{Options: o, steps: make([][]step, o.Ranks), random: rand.New(rand.NewPCG(o.Seed, 1)), free: make([]int64, o.Ranks)}
	for range o.Steps {
		j.loadBatch()
		for range o.Layers {
			j.compute(1, forward...)
			j.exchange()
		}
		for range o.Layers {
			j.compute(1, backward...)
			j.exchange()
			j.communicate("ReduceScatter_Sum_bf16", "_reduce_scatter_base", 1)
		}
		j.await()
		j.compute(float64(o.Layers), adam)
		j.communicate("AllGather", "_allgather_base", float64(o.Layers)/2)
		j.await()
		for rank := range j.free {
			j.current(rank).end = j.free[rank]
		}
	}
	return j
}

func (j *Job) current(rank int) *step { return &j.steps[rank][len(j.steps[rank])-1] }

// lateness is 1 for a late rank, and else 0.
func (j *Job) lateness(rank int) float64 {
	for _, late := range j.Late {
		if late == rank {
			return 1
		}
	}
	return 0
}

// varied adds noise. The conversion forbids a fused multiply-add, so that all processors agree.
func (j *Job) varied(nanoseconds float64) int64 {
	return int64(nanoseconds * (1 + float64(j.Noise*(j.random.Float64()-0.5)*2)))
}

func (j *Job) loadBatch() {
	for rank, start := range j.free {
		loaded := start + int64(j.Layer) + int64(j.random.Float64()*float64(j.Jitter)) + int64(j.lateness(rank))*int64(j.LateBy)
		batch := event{kernel: kernel{name: "Memcpy HtoD (Pinned -> Device)", op: "aten::copy_"}, start: loaded + 20_000, duration: int64(j.Layer) / 20}
		j.steps[rank] = append(j.steps[rank], step{start: start, loaded: loaded, events: []event{batch}})
		j.free[rank] = batch.start + batch.duration
	}
}

func (j *Job) compute(times float64, kernels ...kernel) {
	const pause = 3000
	for rank := range j.free {
		for _, k := range kernels {
			share := k.share * times * (1 + float64(j.lateness(rank)*j.SlowerBy))
			if k.op == attentionOp {
				share *= cmp.Or(j.Attention, 1)
			}
			e := event{kernel: k, start: j.free[rank] + pause, duration: j.varied(share * float64(j.Layer))}
			j.current(rank).events, j.free[rank] = append(j.current(rank).events, e), e.start+e.duration
		}
	}
}

// communicate starts on each rank when that is ready, and ends on all once the last has come and the data has moved.
func (j *Job) communicate(name, collective string, transfers float64) {
	end := j.linkFree
	for _, ready := range j.free {
		end = max(end, ready)
	}
	end += j.varied(transfers * float64(j.Transfer))
	for rank, ready := range j.free {
		start := max(ready, j.linkFree) + j.random.Int64N(2000)
		j.current(rank).events = append(j.current(rank).events, event{nccl(name), collective, 0, j.World, start, end - start})
	}
	j.linkFree = end
}

func nccl(name string) kernel {
	return kernel{name: "ncclDevKernel_" + name + "_RING_LL(ncclDevKernelArgsStorage<4096ul>)", op: "record_param_comms"}
}

func (j *Job) exchange() {
	for pair := 0; j.Exchange > 0 && pair < j.Ranks/2; pair++ {
		end := max(j.free[2*pair], j.free[2*pair+1]) + j.varied(float64(j.Exchange))
		for _, rank := range []int{2 * pair, 2*pair + 1} {
			e := event{nccl("AllReduce_Sum_bf16"), "allreduce", pair + 1, 2, j.free[rank], end - j.free[rank]}
			j.current(rank).events, j.free[rank] = append(j.current(rank).events, e), end
		}
	}
}

func (j *Job) await() {
	for rank := range j.free {
		j.free[rank] = max(j.free[rank], j.linkFree)
	}
}
