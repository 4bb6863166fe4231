// Package joblog makes up the log of a training job, of any length, in Megatron-LM's format.
// No number in it is real. It is not for outside use.
package joblog

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// The job is Llama 3.1 8B on 64 GPUs.
const (
	gpus, seqLen, globalBatch = 64, 8192, 256
	flopsPerToken             = 5.15e10
)

// Options says what to write. The same options give the same log.
type Options struct {
	Seed  uint64
	Steps int
	// Interval is the steps from one line to the next, and StepSeconds the usual time of one. Zero means 1 and 3.6.
	Interval    int
	StepSeconds float64
	// The logged steps at which the loss jumps, and at which one step takes two minutes longer.
	Spikes, Stalls []int
	Failures       []Failure
}

// A Failure stops the job after step At. It goes on from a checkpoint, Down seconds later.
type Failure struct {
	At, Checkpoint int
	Down           float64
	// Diverges makes the loss jump and then turn into NaN in the last lines before the stop.
	Diverges bool
}

// PostMortem is the run of the examples: a stall, a spike, a divergence and a lost node.
var PostMortem = Options{
	Seed: 1, Steps: 3000, Interval: 10, Spikes: []int{840}, Stalls: []int{520},
	Failures: []Failure{{At: 1440, Checkpoint: 1250, Down: 1100, Diverges: true}, {At: 2380, Checkpoint: 2250, Down: 720}},
}

// StallSeconds is what each stall costs.
const StallSeconds = 120

// Write writes the log.
func (o Options) Write(to io.Writer) error {
	if o.Interval == 0 {
		o.Interval = 1
	}
	if o.StepSeconds == 0 {
		o.StepSeconds = 3.6
	}
	w, random := bufio.NewWriter(to), rand.New(rand.NewPCG(o.Seed, 0))
	now, excess, failures := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC), 0.0, o.Failures
	o.writeArguments(w)
	for step := o.Interval; step <= o.Steps; step += o.Interval {
		seconds := o.StepSeconds * (1 + 0.006*math.Abs(random.NormFloat64()))
		if slices.Contains(o.Stalls, step) {
			seconds += StallSeconds / float64(o.Interval)
		}
		if excess *= 0.55; slices.Contains(o.Spikes, step) {
			excess = 0.5
		}
		if len(failures) > 0 && failures[0].Diverges {
			if left := (failures[0].At - step) / o.Interval; left < 3 {
				excess = math.NaN()
			} else if left < 7 {
				excess = 0.25 * float64(7-left)
			}
		}
		now = now.Add(time.Duration(seconds * float64(o.Interval) * float64(time.Second)))
		o.writeStep(w, now, step, seconds, excess, random)
		if step == o.Interval {
			fmt.Fprintf(w, "[Rank 0] (after %d iterations) memory (MB) | allocated: 24310.5 | max allocated: 47104.0 | reserved: 50176.0 | max reserved: 50176.0\n", step)
		}
		if len(failures) > 0 && step >= failures[0].At {
			step, now, excess = failures[0].Checkpoint, now.Add(time.Duration(failures[0].Down*float64(time.Second))), 0
			failures = failures[1:]
			o.writeArguments(w)
		}
	}
	return w.Flush()
}

func (o Options) writeStep(w io.Writer, now time.Time, step int, seconds, excess float64, random *rand.Rand) {
	const peakRate = 3e-4
	progress := float64(step) / float64(o.Steps)
	rate := peakRate * min(progress/0.05, 0.55+0.45*math.Cos(math.Pi*progress))
	fmt.Fprintf(w, " [%s] iteration %8d/%8d | consumed samples: %12d | elapsed time per iteration (ms): %.1f | throughput per GPU (TFLOP/s/GPU): %.1f |"+
		" learning rate: %.6E | global batch size: %5d |",
		now.Format("2006-01-02 15:04:05"), step, o.Steps, step*globalBatch, 1000*seconds, flopsPerToken*seqLen*globalBatch/gpus/seconds/1e12, rate, globalBatch)
	if loss := (2.1 + 9.6/math.Pow(1+float64(step)/40, 0.62)) * (1 + excess + 0.005*random.NormFloat64()); !math.IsNaN(loss) {
		fmt.Fprintf(w, " lm loss: %.6E |", loss)
	}
	norm := fmt.Sprintf("%.3f", (0.25+2/math.Sqrt(float64(step)))*(1+12*excess+0.08*math.Abs(random.NormFloat64())))
	if math.IsNaN(excess) {
		norm = "nan"
	}
	fmt.Fprintf(w, " loss scale: 1.0 | grad norm: %s | number of skipped iterations:   0 | number of nan iterations:   0 |\n", norm)
}

func (o Options) writeArguments(w io.Writer) {
	fmt.Fprintf(w, "This log is synthetic.\nusing world size: %d, data-parallel size: %d, context-parallel size: 1, tensor-model-parallel size: 2, pipeline-model-parallel size: 1\n", gpus, gpus/2)
	fmt.Fprintln(w, "------------------------ arguments ------------------------")
	for _, argument := range [][2]any{
		{"bf16", "True"}, {"context_parallel_size", 1}, {"ffn_hidden_size", 14336}, {"global_batch_size", globalBatch}, {"group_query_attention", "True"},
		{"hidden_size", 4096}, {"log_interval", o.Interval}, {"micro_batch_size", 1}, {"num_attention_heads", 32}, {"num_layers", 32}, {"num_query_groups", 8},
		{"overlap_grad_reduce", "True"}, {"overlap_param_gather", "True"}, {"pipeline_model_parallel_size", 1}, {"seq_length", seqLen},
		{"sequence_parallel", "True"}, {"swiglu", "True"}, {"tensor_model_parallel_size", 2}, {"tp_comm_overlap", "True"}, {"train_iters", o.Steps},
		{"untie_embeddings_and_output_weights", "True"}, {"use_distributed_optimizer", "True"}, {"use_flash_attn", "True"}, {"vocab_size", 128256}, {"world_size", gpus},
	} {
		name := argument[0].(string)
		fmt.Fprintf(w, "  %s %s %v\n", name, "................................................"[len(name):], argument[1])
	}
	fmt.Fprintln(w, "-------------------- end of arguments ---------------------")
}
