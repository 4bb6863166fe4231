package wiki

import (
	"fmt"
	"math"
	"strings"
)

// The first tagCount nouns serve as tags.
const tagCount = 40

var (
	nouns = strings.Fields(`accelerator activation allocator attention autotuner backend bandwidth barrier batch
		benchmark bubble bucket buffer cable cache checkpoint cluster collective compiler congestion context
		coordinator counter dataset deadline decoder device dispatcher driver embedding encoder epoch expert fabric
		failover firmware fragment gateway gradient graph group handshake heartbeat host interconnect iteration job
		kernel latency launcher layer layout lease link loader loss manifest memory mesh message microbatch model
		node operator optimizer packet parameter partition payload pipeline placement pool precision profile queue
		quota rack rail rank replica request ring router sampler scheduler sequence shard socket stage step
		straggler stream switch tensor throughput timeout token tokenizer topology trace transfer weight worker`)
	verbs = strings.Fields(`aborts amortizes awaits batches blocks bounds broadcasts caches checks coalesces copies defers
		delays divides drains drops duplicates evicts exceeds fills follows frees gathers hides holds inflates
		launches limits merges migrates outlasts overlaps pads precedes queues rebalances recomputes reserves
		retries shadows shrinks throttles`)
	adjectives = strings.Fields(`active aligned backward blocking busy cached cold compressed congested dedicated dense
		distant duplicate empty external faulty final flat fused idle inner interleaved largest local missing nested
		offloaded outer padded partial pending persistent previous redundant remote reserved shared slow sparse
		synchronous uneven`)
	openers  = []string{"In most runs", "At full scale", "Since the rollout", "Under load", "Even so", "After a restart"}
	joiners  = strings.Fields("although because before once so that until whereas while")
	measures = strings.Fields("ms µs GiB GB/s TFLOP/s tokens/s")
	headings = []string{"Motivation", "Approach", "Memory use", "Cost of communication", "Known failures", "Other options", "Rollout", "Next steps"}
)

func capitalize(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// name invents a host or a project. Names follow Zipf's law, so that the vocabulary, and with it
// the search index, grows with the wiki as a real one's does.
func (w writer) name() string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	endings := []string{"x", "dor", "ly", "sh"}
	const syllables = len(consonants) * len(vowels)
	count := syllables * syllables * len(endings)
	rank := int(math.Pow(float64(count), w.Float64()))
	n := rank * 7919 % count // a prime, which spreads the common names over the alphabet
	var name []byte
	for range 2 {
		name = append(name, consonants[n%syllables/len(vowels)], vowels[n%len(vowels)])
		n /= syllables
	}
	return string(name) + endings[n]
}

func (w writer) subject() string {
	switch noun, roll := w.pick(nouns), w.Float64(); {
	case roll < 0.05:
		return "`" + noun + "_" + w.pick(nouns) + "`"
	case roll < 0.09:
		return "the **" + noun + "**"
	case roll < 0.25:
		return "the " + noun + " on " + w.name()
	default:
		return "the " + w.pick(adjectives) + " " + noun
	}
}

func (w writer) clause() string { return w.subject() + " " + w.pick(verbs) + " " + w.subject() }

func (w writer) paragraph() string {
	sentences := make([]string, w.between(3, 6))
	for i := range sentences {
		text := w.clause()
		if w.chance(0.25) {
			text = w.pick(openers) + ", " + text
		}
		if w.chance(0.4) {
			text += ", " + w.pick(joiners) + " " + w.clause()
		}
		if w.chance(0.2) {
			text += fmt.Sprintf(" at %.1f %s", 1+899*w.Float64(), w.pick(measures))
		}
		sentences[i] = capitalize(text) + "."
	}
	return strings.Join(sentences, "\n")
}

func (w writer) table() string {
	text := "| Run | GPUs | Step (ms) | MFU | Limit |\n|:--|--:|--:|--:|:--|"
	for range w.between(4, 8) {
		text += fmt.Sprintf("\n| %s | %d | %.1f | %.1f%% | %s |", w.name(), 8<<w.IntN(9), 90+3900*w.Float64(), 22+36*w.Float64(), w.pick(nouns))
	}
	return text
}

// A snippet is code with a line for each of several settings.
type snippet struct{ language, head, setting, tail string }

var (
	python = snippet{"python", "def plan_NUMBER(world_size: int) -> dict:\n    \"\"\"Size run RUN.\"\"\"", "    %s = max(1, world_size // %d)",
		"    if FIRST % SECOND:\n        raise ValueError(f\"uneven: {FIRST}\")\n    return {\"FIRST\": FIRST, \"SECOND\": SECOND}\n"}
	snippets = []snippet{
		python, python,
		{"go", "// planNUMBER sizes run RUN.\nfunc planNUMBER(world int) map[string]int {\n\treturn map[string]int{", "\t\t%q: max(1, world/%d),", "\t}\n}\n"},
		{"bash", "export NAME=\"RUN\"\ntorchrun --nnodes \"$NODES\" train.py \\", "  --%s-size %d \\", "  2>&1 | tee \"logs/$NAME.log\"\n"},
		{"toml", "[run]\nname = \"RUN\"", "%s = %d", ""},
	}
)

// code differs on every page, so that no generator can highlight it just once.
func (w writer) code(number int) string {
	s, keys := snippets[w.IntN(len(snippets))], w.sample(nouns, w.between(5, 10))
	text := "```" + s.language + "\n" + s.head + "\n"
	for _, key := range keys {
		text += fmt.Sprintf(s.setting+"\n", key, w.between(2, 4096))
	}
	blanks := strings.NewReplacer("NUMBER", fmt.Sprint(number), "RUN", fmt.Sprint(w.name(), "-", number), "FIRST", keys[0], "SECOND", keys[1])
	return blanks.Replace(text + s.tail + "```")
}

func (w writer) directive() string {
	if w.chance(0.5) {
		const gpusPerNode = 8
		tp, pp := 1<<w.IntN(4), 1<<w.IntN(4)
		return fmt.Sprintf("```topology\ntp = %d\npp = %d\nnodes = %d\n```", tp, pp, max(1, tp*pp/gpusPerNode)*w.between(1, 4))
	}
	devices := 2 << w.IntN(3)
	stages := devices * w.between(1, 2)
	return fmt.Sprintf("```schedule\ndevices = %d\nstages = %d\nmicrobatches = %d\nstrategies = [%s]\n```",
		devices, stages, stages*w.between(2, 4), w.pick([]string{`"1f1b", "zb1p"`, `"1f1b"`, `"zb1p"`}))
}
