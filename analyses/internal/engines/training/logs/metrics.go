package logs

import (
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/internal/engines/training/series"
	"github.com/shardbook/shardbook/analyses/internal/finite"
	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
	"github.com/shardbook/shardbook/analyses/units"
)

// A Metric is a quantity that frameworks log under many names.
type Metric string

// The metrics. Each is named with its unit, and Tokens and Samples are totals so far.
const (
	Loss         Metric = "loss"
	EvalLoss     Metric = "eval_loss"
	StepTime     Metric = "step_time_s"
	GradNorm     Metric = "grad_norm"
	LearningRate Metric = "learning_rate"
	LossScale    Metric = "loss_scale"
	TokenRate    Metric = "tokens_per_s"
	GPUTokenRate Metric = "tokens_per_s_per_gpu"
	TFLOPS       Metric = "tflops_per_gpu"
	MFU          Metric = "mfu"
	Memory       Metric = "memory_gib"
	Reserved     Metric = "reserved_memory_gib"
	Tokens       Metric = "tokens"
	Samples      Metric = "samples"
	Batch        Metric = "global_batch"
	SeqLen       Metric = "seq_len"
	Skipped      Metric = "skipped_steps"
	NaNSteps     Metric = "nan_steps"
)

func (m Metric) isMemory() bool { return m == Memory || m == Reserved }

// MetricOf gives the metric that a logged name stands for, or "".
func MetricOf(name string) Metric { return meaningOf(name, nil).Metric }

// A meaning is what a logged name stands for.
type meaning struct {
	Metric Metric           `json:",omitempty"`
	Unit   string           `json:",omitempty"`
	From   dataset.Evidence `json:",omitempty"`
	// Assumed is what had to be guessed, as words that follow "assuming".
	Assumed string `json:",omitempty"`

	per  float64 // divides a logged number to give it in Unit
	rank int     // of several columns for one metric, the lowest wins
}

// A spelling lists a metric's names as lower-case words joined by "_", the likeliest first.
// A unit may follow a name. Without one, bare is the unit, and a name with neither is not the metric.
type spelling struct {
	metric            Metric
	unit, bare, names string
}

const guessed = "?" // after a bare unit that tools do not agree on

var spellings = []spelling{
	{Loss, "", "", "loss lm_loss reduced_train_loss global_avg_loss train_loss training_loss loss_per_train loss_train train_loss_step " +
		"total_loss loss_total train_total_loss ce_loss cross_entropy_loss cross_entropy nll"},
	{StepTime, "s", "", "elapsed_time_per_iteration"},
	{StepTime, "s", "s", "iteration_time train_step_timing end_to_end"},
	{StepTime, "s", "s" + guessed, "time_per_iteration step_time train_step_time iter_time time_per_step time_per_iter step_duration batch_time dt"},
	{GradNorm, "", "", "grad_norm raw_grad_norm gradient_norm global_grad_norm total_grad_norm gnorm gradnorm"},
	{LearningRate, "", "", "learning_rate lr current_learning_rate"},
	{LossScale, "", "", "loss_scale"},
	{GPUTokenRate, "tokens/s", "", "tokens_per_sec_per_gpu tokens_per_s_per_gpu tokens_per_second_per_gpu tokens_per_gpu_per_second tokens_per_gpu_per_second_tgs " +
		"tokens_per_gpu_per_sec train_per_sec_per_gpu " +
		"tokens_per_s_per_device per_device_tokens_per_sec tokens_per_sec_per_device tokens_per_gpu_tokens_per_s_per_gpu throughput_tps tgs"},
	// Hugging Face's train_tokens_per_second is left out. It is a mean since the start, and is wrong after a resume.
	// In the closing summary it may count the tokens of only one GPU.
	{TokenRate, "tokens/s", "", "tokens_per_s tokens_per_sec tokens_per_second tok_per_s tok_per_sec tokens_sec tokens_s tok_s throughput_tokens_per_s"},
	{TFLOPS, "TFLOP/s", "", "throughput_per_gpu_tflop_per_s_per_gpu model_tflops_per_gpu tflops_per_gpu tflop_per_s_per_device per_device_tflops_per_sec " +
		"tflop_per_s_per_gpu tflops"},
	{TFLOPS, "TFLOP/s", "FLOP/s", "flops_per_sec_per_gpu"},
	{MFU, units.Fraction, guessed, "mfu"},
	{Reserved, "GiB", "B", "max_memory_reserved cuda_max_memory_reserved mem_reserved_bytes"},
	{Reserved, "GiB", "", "max_reserved peak_memory_reserved device_reserved"},
	{Memory, "GiB", "B", "max_memory_allocated mem_max_allocated_bytes peak_memory_usage"},
	{Memory, "GiB", "", "max_active max_allocated peak_memory peak_mem max_memory max_mem gpu_memory gpu_mem memory mem"},
	{Tokens, "", "", "consumed_tokens num_input_tokens_seen n_tokens_seen ntokens_seen tokens_seen total_tokens"},
	{Samples, "", "", "consumed_samples"},
	{Batch, "", "", "global_batch_size global_batch"},
	{SeqLen, "", "", "actual_seqlen actual_seq_length curriculum_seqlen"},
	{Skipped, "", "", "number_of_skipped_iterations"},
	{NaNSteps, "", "", "number_of_nan_iterations"},
}

// Ranks after those of the spellings.
const rankOfWord = 100 // "loss" is only one word of the name

// meaningOf reads a name. Own gives the usual name for those that mean something else in other tools.
func meaningOf(name string, own map[string]string) meaning {
	if usual, ok := own[name]; ok {
		name = usual
	}
	plain, words := meaning{per: 1, Unit: vocabulary.Read(name).Unit, From: dataset.FromHeading}, vocabulary.Words(name)
	has := func(list string) bool {
		return slices.ContainsFunc(strings.Fields(list), func(word string) bool { return slices.Contains(words, word) })
	}
	isLoss := has("loss") && !has("scale scaler scaling weight coef coeff ppl std best aux z balancing balance lb")
	switch {
	case has("vs"):
		return plain
	case has("eval evaluation val valid validation test dev"):
		if !isLoss {
			return plain
		}
		rank := 2 * len(words)
		if has("avg average mean epoch") { // beside it may be a sum, or the loss of one batch
			rank--
		}
		return meaning{Metric: EvalLoss, per: 1, rank: rank, From: dataset.FromHeading}
	}
	// What stands before a slash may be a group, as in "train/loss", or a part of the name.
	for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
		known, ok := spelled(vocabulary.Words(rest))
		if group := strings.ToLower(strings.TrimSuffix(name, rest)); group != "" && !strings.Contains(group, "train") && !strings.Contains(group, "learn") {
			known.rank += rankOfWord / 2 // such as "mtp/loss" or "layer_3/grad_norm"
		}
		if ok {
			return known
		}
	}
	if !isLoss {
		return plain
	}
	rank := rankOfWord
	if has("epoch") { // a mean over the epoch says less than the loss of each step
		rank++
	}
	return meaning{Metric: Loss, per: 1, rank: rank, From: dataset.FromHeading}
}

func spelled(words []string) (meaning, bool) {
	if known, ok := lookUp(words, ""); ok || len(words) < 2 {
		return known, ok
	}
	stem, last := words[:len(words)-1], words[len(words)-1]
	if stem[len(stem)-1] == "in" {
		stem = stem[:len(stem)-1]
	}
	if unit, ok := vocabulary.ParseUnit(last); ok {
		return lookUp(stem, unit.Name)
	}
	return meaning{}, false
}

func lookUp(words []string, written string) (meaning, bool) {
	name := strings.Join(words, "_")
	for group, s := range spellings {
		rank := slices.Index(strings.Fields(s.names), name)
		if rank < 0 {
			continue
		}
		m := meaning{Metric: s.metric, Unit: s.unit, From: dataset.FromHeading, per: 1, rank: rank}
		if s.metric != Loss {
			m.rank += group * rankOfWord
		}
		bare, isGuess := strings.CutSuffix(s.bare, guessed)
		switch {
		case s.metric == MFU && written == "":
			m.From = dataset.FromValues
			return m, true
		case s.metric == MFU:
			m.per = 100
			return m, written == units.Percent
		case s.metric != StepTime && !s.metric.isMemory() && s.bare == "":
			return m, written == ""
		case written == "":
			if written = bare; isGuess {
				m.Assumed = "that the step times are in seconds"
			}
		}
		convert, ok := vocabulary.Conversion(s.unit, written)
		if ok {
			m.per = convert(1)
		}
		return m, ok
	}
	return meaning{}, false
}

// Names that two tools use for different things, with a name that says which is meant.
var (
	megatronNames = map[string]string{
		"throughput": "tflops_per_gpu", "approx flops per GPU": "tflops_per_gpu", bridgeRate: "tflops", "loss": "total_loss",
		"batch-size": "global_batch_size", "batch-size/batch-size": "global_batch_size",
	}
	titanNames = map[string]string{"memory": "max_reserved_gib", "tps": "tgs", "wps": "tgs", "mfu": "mfu_%"}
)

// namesAmong recognises the tool that wrote tags or headings.
func namesAmong(names []string) map[string]string {
	const neoxMFU = "runtime/model_flops_utilization"
	switch {
	case slices.Contains(names, "lm loss") || slices.Contains(names, "lm-loss-training/lm loss"):
		return megatronNames
	case slices.Contains(names, "loss_metrics/global_avg_loss"):
		return map[string]string{"wps": "tgs"}
	case slices.Contains(names, neoxMFU):
		return map[string]string{neoxMFU: "mfu_%"}
	}
	return nil
}

// lossAmong gives the index of the name that is most likely the training loss, or -1.
func lossAmong(names []string, own map[string]string) int {
	best, bestRank := -1, 0
	for i, name := range names {
		if m := meaningOf(name, own); m.Metric == Loss && (best < 0 || m.rank < bestRank) {
			best, bestRank = i, m.rank
		}
	}
	return best
}

// settleMetrics drops empty columns, and leaves each metric to the column that fits it best.
func (r *Run) settleMetrics() {
	r.Columns = slices.DeleteFunc(r.Columns, func(c *Column) bool { return c.Values.Held() == 0 })
	best := map[Metric]*Column{}
	for _, c := range r.Columns {
		if c.Metric == "" {
			continue
		}
		winner, loser := c, best[c.Metric]
		if loser != nil && loser.rank <= c.rank {
			winner, loser = loser, c
		}
		if best[winner.Metric] = winner; loser != nil {
			if winner.Metric == Loss && winner.rank == loser.rank {
				winner.Assumed = "that " + quoted(winner.Name) + " is the training loss"
			}
			loser.Metric, loser.Assumed = "", ""
		}
	}
	if mfu := best[MFU]; mfu != nil && mfu.From == dataset.FromValues {
		values := mfu.Values.Values()
		if slices.ContainsFunc(values, func(value float64) bool { return value > 1 && finite.Is(value) }) {
			mfu.Values = series.Series{}
			for part := range slices.Chunk(values, series.BlockSize) {
				mfu.Values.Append(part, 100)
			}
		}
	}
}

func quoted(name string) string { return `"` + name + `"` }
