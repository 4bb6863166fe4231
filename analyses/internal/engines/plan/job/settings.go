//go:build !wasip1

package job

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/engines/plan/job/shell"
	"github.com/shardbook/shardbook/analyses/param"
)

// A setting is one flag or entry of a file.
type setting struct {
	written string // its name in the file
	shell.Place
	values []string // none for a flag that is only present
	// hint is the value as written, where it refers to something else.
	hint string
	// doubt ends a sentence that starts with the name, and says why the value is not known.
	doubt string
}

const setAtRunTime = "is set only when the job runs"

// settings are keyed by name, with underscores for hyphens. Megatron-LM's names are bare, those of
// torchtitan and NeMo have their dotted paths, and the others have a prefix such as "slurm:".
type settings map[string]setting

func canonical(name string) string { return strings.ReplaceAll(strings.TrimLeft(name, "-"), "-", "_") }

func (s settings) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, ok := s[name]; return ok })
}

// words gives the values of some settings as one text in lower case, to search for hints.
func (s settings) words(names ...string) string {
	var all []string
	for _, name := range names {
		all = append(append(all, s[name].values...), s[name].hint)
	}
	return strings.ToLower(strings.Join(all, " "))
}

func (s setting) source() string { return fmt.Sprintf("%s (%s)", s.written, placeName(s.Place)) }

func placeName(at shell.Place) string {
	if at.Line == 0 {
		return path.Base(at.File)
	}
	return fmt.Sprintf("%s:%d", path.Base(at.File), at.Line)
}

func (s setting) first() string {
	if len(s.values) == 0 {
		return ""
	}
	return s.values[0]
}

func (s setting) isOff() bool {
	return slices.Contains([]string{"false", "no", "off", "0", "0.0"}, strings.ToLower(s.first()))
}

// A translator builds a Job. It notes which settings each key is worked out from, so that a
// key is unknown if any of them is, and the page can name the one that decided it.
type translator struct {
	*Job
	settings settings
	used     []setting
}

// find gives the first of the names that is set.
func (t *translator) find(names ...string) (setting, bool) {
	for _, name := range names {
		if s, ok := t.settings[name]; ok {
			t.used = append(t.used, s)
			return s, true
		}
	}
	return setting{}, false
}

func (t *translator) doubtLast(doubt string) {
	if last := &t.used[len(t.used)-1]; last.doubt == "" {
		last.doubt = doubt
	}
}

// on tells whether any of the names is set, and not to false or 0.
func (t *translator) on(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		s, ok := t.find(name)
		if ok && !strings.HasPrefix(s.written, "--") && strings.Contains(s.first(), shell.Unknown) {
			t.doubtLast(setAtRunTime)
		}
		return ok && !s.isOff()
	})
}

// off tells whether a setting that is on by default is set to false.
func (t *translator) off(name string) bool { return t.settings.hasAny(name) && !t.on(name) }

// text gives a setting's first value in lower case, or "" if it is not set.
func (t *translator) text(names ...string) string {
	s, ok := t.find(names...)
	if ok && (strings.Contains(s.first(), shell.Unknown) || len(s.values) == 0 && strings.HasPrefix(s.written, "--")) {
		t.doubtLast(setAtRunTime)
	}
	return strings.ToLower(s.first())
}

// list gives all of a setting's values in lower case, split at commas too.
func (t *translator) list(names ...string) []string {
	return strings.FieldsFunc(strings.ToLower(t.phrase(names...)), func(r rune) bool { return strings.ContainsRune(` ,[]()'"`, r) })
}

// phrase gives all of a setting's values as one text.
func (t *translator) phrase(names ...string) string {
	s, ok := t.find(names...)
	values := s.values
	for len(values) > 1 && values[len(values)-1] == shell.Unknown { // further flags, which are noted elsewhere
		values = values[:len(values)-1]
	}
	text := strings.Join(values, " ")
	if ok && strings.Contains(text, shell.Unknown) {
		t.doubtLast(setAtRunTime)
	}
	return text
}

// number gives a whole number, or usual if it is not set.
func (t *translator) number(usual int, names ...string) int {
	if !t.settings.hasAny(names...) {
		return usual
	}
	number, err := strconv.ParseFloat(strings.Trim(strings.ReplaceAll(t.text(names...), "_", ""), "[]"), 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) > 1<<53 {
		t.doubtLast("is not a whole number")
		return usual
	}
	return int(number)
}

// stated gives a whole number, or nil if it is not set.
func (t *translator) stated(names ...string) any {
	if !t.settings.hasAny(names...) {
		return nil
	}
	return t.number(0, names...)
}

// choice gives what a setting's value means, where "" stands for a setting that is not there.
func (t *translator) choice(meanings map[string]any, names ...string) any {
	meaning, ok := meanings[t.text(names...)]
	if !ok && t.settings.hasAny(names...) {
		t.doubtLast("has a value that is not understood")
	}
	return meaning
}

// trace runs work, and says which setting decided it.
func (t *translator) trace(work func()) Origin {
	outer := t.used
	t.used = nil
	work()
	used := t.used
	t.used = outer
	if i := slices.IndexFunc(used, func(s setting) bool { return s.doubt != "" }); i >= 0 {
		return Origin{Unknown, used[i].source() + " " + used[i].doubt}
	}
	if len(used) == 0 {
		return Origin{Default, t.Framework + "'s default"}
	}
	return Origin{Stated, used[max(0, slices.IndexFunc(used, func(s setting) bool { return !s.isOff() }))].source()}
}

// set works out a key. Where work gives nil, the job says nothing of it.
func (t *translator) set(key string, work func() any) {
	var value any
	if origin := t.trace(func() { value = work() }); origin.Basis == Unknown {
		t.put(key, nil, Unknown, origin.Source)
	} else if value != nil {
		t.put(key, value, origin.Basis, origin.Source)
	}
}

// take sets a key to a whole number, if one of the names is set.
func (t *translator) take(key string, names ...string) {
	t.set(key, func() any { return t.stated(names...) })
}

// takeOr is take for a setting that has a default.
func (t *translator) takeOr(key string, usual int, names ...string) {
	t.set(key, func() any { return t.number(usual, names...) })
}

// leaveOut notes a setting that the estimate does not model, if it applies.
func (t *translator) leaveOut(text string, applies func() bool) {
	var holds bool
	if origin := t.trace(func() { holds = applies() }); holds {
		t.Unmodelled = append(t.Unmodelled, Remark{origin.Source, text})
	}
}

// leaveOutIfOn is leaveOut for settings that only need to be on.
func (t *translator) leaveOutIfOn(text string, names ...string) {
	t.leaveOut(text, func() bool { return t.on(names...) })
}

// optimizer notes one whose state is not Adam's.
func (t *translator) optimizer(name string) {
	t.leaveOut("The optimizer is not Adam, but its state and time are counted as Adam's.", func() bool {
		kind := t.text(name)
		return kind != "" && !strings.Contains(kind, "adam") && kind != "mcore_distributed_optim"
	})
}

// lora notes a job that trains only adapters. Scripts often give a rank even when a switch turns them off.
func (t *translator) lora() {
	t.leaveOut(adapters, func() bool {
		switch switches := []string{"use_lora", "lora_enable", "use_peft"}; {
		case t.settings.hasAny(switches...):
			return t.on(switches...)
		case t.settings.hasAny("finetuning_type"):
			return t.text("finetuning_type") == "lora"
		}
		return t.on("lora_rank", "lora_r", "lora_dim", "lora_target_modules")
	})
}

// tokens sets the length of the run from a count of things with that many tokens each. A job is not refused if it is unknown.
func (t *translator) tokens(name string, each float64) {
	var tokens float64
	if origin := t.trace(func() { tokens = each * float64(t.number(0, name)) }); origin.Basis == Stated && tokens >= 1 && tokens <= mostTokens {
		t.put("tokens", tokens, Stated, origin.Source)
	}
}

// tokensFromSteps leaves the length to [Job.Complete] if the size of a step depends on the rest of the plan.
func (t *translator) tokensFromSteps(name string) {
	if each := float64(t.size("global_batch")) * float64(t.size("seq_len")); each > 0 {
		t.tokens(name, each)
	} else {
		t.firstKnown(steps, t.stated, name)
	}
}

// modules gives those of the names that the plan knows, and whether that is all of them.
func modules(names, known []string) (list []any, all bool) {
	kept := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(known, name) })
	return param.ListOf(kept), len(kept) == len(names)
}

// Remarks that several frameworks share.
const (
	offloading   = "Offloading to the CPU is counted as off: the job needs less GPU memory than shown, and may be slower."
	hybridShards = "State is sharded within groups of replicas, but counted as sharded over all: the job needs more memory than shown."
	halfFloats   = "fp16 is counted as bf16."
	fullFloats   = "The job computes in 32 bits, but is counted as bf16: it needs more memory and time than shown."
	adapters     = "Only adapters are trained, but all weights are counted as trained: the job needs less memory and time than shown."
)
