package vocabulary

import (
	"slices"
	"strings"
	"unicode"
)

const per = "per"

// A sense is what one word of a heading says.
type sense struct {
	role   Role
	better Direction
	// aspect distinguishes measures of one quantity, such as ttft and tpot, which are both times.
	aspect string
	// quality marks how good a model is.
	quality bool
	// subject marks a column that says what was measured. Rows that differ in it are not repeats.
	subject bool
	// counter marks the number of a repeat, or how many there were.
	counter bool
}

// senses is the one table of words, in lower case.
var senses = bySpelling(map[string]sense{
	"time times latency latencies lat duration elapsed runtime walltime delay zeit dauer temps": {role: Measure, better: Lower, aspect: "time"},
	"memory mem vram ram rss footprint speicher":                                                {role: Measure, better: Lower, aspect: "memory"},
	"throughput thpt tput thrpt speed goodput durchsatz":                                        {role: Measure, better: Higher, aspect: "throughput"},
	"bandwidth bw": {role: Measure, better: Higher, aspect: "bandwidth"},

	"loss perplexity ppl wer cer rmse mse mae fid nll kld bpb": {role: Measure, better: Lower, quality: true},
	"ttft tpot itl tbt e2el cost price energy power overhead idle bubble rtf emissions " +
		"allocs allocations miss misses errors failures cycles": {role: Measure, better: Lower},
	"busbw algbw mfu hfu utilization utilisation util efficiency occupancy hit hits uptime mtbf mttf success acceptance rtfx": {role: Measure, better: Higher},
	"accuracy acc score f1 recall bleu rouge auc top1 top5 reward quality elo miou psnr ssim ndcg mrr passrate winrate exactmatch " +
		"mmlu gsm8k hellaswag humaneval winogrande truthfulqa gpqa ifeval bbh mbpp": {role: Measure, better: Higher, quality: true},

	"std stddev stdev sd sem stderr err error variance var ci ci95 iqr mad cv jitter pvalue ±": {role: Spread},
	"speedup improvement gain":              {role: Ratio, better: Higher},
	"slowdown":                              {role: Ratio, better: Lower},
	"ratio delta diff difference change vs": {role: Ratio},
	"date datetime timestamp day night datum created started": {role: Time},

	"size batch bs len length seqlen seq dim tokens gpus nodes ranks threads workers concurrency heads layers " +
		"tp pp dp ep context ctx clients users gbs mbs version": {role: Setting, subject: true},
	"n x lr step shot shots": {role: Setting},
	"run runs rep reps repeat repeats repetition trial trials seed iteration iterations iter iters rounds attempt index idx": {role: Setting, counter: true},

	"impl implementation kernel backend provider method variant algorithm algo framework engine library " +
		"gpu device hardware accelerator machine cpu model dtype precision quantization quant workload dataset scenario " +
		"benchmark test op mode config configuration": {subject: true},
	"id uuid commit sha hash revision rev": {role: Label},
})

// phrases gives the one word that two words stand for, where neither says enough alone.
var phrases = bySpelling(map[string]string{
	"top-1": "top1", "top-5": "top5", "pass-1 pass-5 pass-10 pass-k pass-rate": "passrate", "win-rate": "winrate", "exact-match": "exactmatch",
	"p-value": "pvalue", "n-samples num-samples": "runs", "to-failure first-failure": "mttf",
})

func joinPhrases(words []string) []string {
	for i := 0; i+1 < len(words); i++ {
		if word, ok := phrases[words[i]+"-"+words[i+1]]; ok {
			words = slices.Replace(words, i, i+2, word)
		}
	}
	return words
}

// aspects are words that narrow a measure without being one: the time of a phase, or a percentile.
var aspects = bySpelling(map[string]bool{
	"fwd forward bwd backward prefill decode compile startup load e2e p90 p95 p99 p999": true,
})

// mishaps are the words for what nobody wants more of, although a higher rate is better for most things.
var mishaps = bySpelling(map[string]bool{
	"errors failure failures failed fault faults miss misses crashes restarts ooms stalls timeouts violations preemptions evictions " +
		"retries retransmits retransmissions drop drops dropped discards discarded rejected rejections aborted lost wasted": true,
})

// statistics are the words that say how repeats were summarised. The value is true for a bound, such as min or max.
var statistics = bySpelling(map[string]bool{
	"mean avg average median med p50":                  false,
	"min max lo hi low high lower upper q1 q3 p25 p75": true,
})

// splitWords cuts a heading into words as written. A slash is the word "per".
func splitWords(text string) []string {
	var words []string
	start, lowerRun := -1, 0
	end := func(at int) {
		if start >= 0 {
			words = append(words, text[start:at])
		}
		start, lowerRun = -1, 0
	}
	for i, r := range text {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			if unicode.IsUpper(r) && lowerRun >= 2 { // latencyMs has two words, and GiB one
				end(i)
			}
			if start < 0 {
				start = i
			}
			if lowerRun++; !unicode.IsLower(r) {
				lowerRun = 0
			}
		case r == '/':
			end(i)
			words = append(words, per)
		case strings.ContainsRune("%$€×±", r):
			end(i)
			words = append(words, string(r))
		default:
			end(i)
		}
	}
	end(len(text))
	return words
}

// Words cuts a heading into its words, in lower case.
func Words(heading string) []string { return lowered(splitWords(heading)) }

func lowered(words []string) []string {
	lower := make([]string, len(words))
	for i, word := range words {
		lower[i] = strings.ToLower(word)
	}
	return lower
}
