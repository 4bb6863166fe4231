package results

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/dataset"
	"github.com/shardbook/shardbook/analyses/units"
)

// Runs that differ are kept separate, even if none of the standard columns shows the difference.

// Temporary settings that distinguish runs until the set has decided how to name the differences.
const (
	gpuSetting    = "gpu"
	promptSetting = "prompt_tokens"
	outputSetting = "output_tokens"
)

// gpuNames gives the first name in each of optimum-benchmark's lists of GPUs.
func gpuNames(lists cells) cells {
	first := Memoized(func(list string) string {
		name, _, _ := strings.Cut(list, ",")
		return strings.Trim(name, "[]'\" \n")
	})
	for i, list := range lists {
		lists[i] = first(list)
	}
	return lists
}

// nameHardware gives runs without hardware the GPU that their files record, if those differ. Otherwise it assumes that
// LLM-Perf tables with the same runs are from different machines, and reports whether it did.
// It is for a set in which no run has any.
func (s *Set) nameHardware(origins []string, ofLLMPerf bool) (byFile bool) {
	fits := func(names []string) bool {
		distinct := map[string]bool{}
		for i, name := range names {
			if i == 0 || name != names[i-1] {
				distinct[name] = true
			}
		}
		return len(distinct) > 1 && len(distinct) <= MaxHardware
	}
	var names []string
	if at := s.settingIndex(gpuSetting); at >= 0 && fits(s.Settings[at].values) {
		names = s.Settings[at].all(len(s.Runs))
		s.Settings = slices.Delete(s.Settings, at, at+1)
	} else if at < 0 && ofLLMPerf && len(origins) == len(s.Runs) && fits(origins) && s.differs(origins, wholeIdentity) {
		names, byFile = fileLabels(origins), true
	}
	for id, name := range names {
		s.Runs[id].Hardware = name
	}
	return byFile
}

// readLengths works out the tokens of a mean request from a server's totals.
func (s *sheet) readLengths() {
	completed := s.column("completed")
	for _, each := range [][2]string{{promptSetting, "total_input_tokens"}, {outputSetting, "total_output_tokens"}} {
		total := s.column(each[1])
		if total == nil || s.renames.has("workload") {
			continue
		}
		lengths := make(cells, len(s.Runs))
		for id := range lengths {
			tokens, _ := total.Float(id) // NaN, when unreadable, gives no length
			if requests, _ := completed.Float(id); tokens > 0 && requests > 0 {
				lengths[id] = strconv.FormatFloat(math.Round(tokens/requests), 'f', 0, 64)
			}
		}
		s.use(total, "workload", dataset.FromFormat)
		s.addSetting(each[0], lengths, false)
	}
}

// nameLengths puts the lengths of requests into the workloads, if the runs differ in them. A dataset gives slightly
// different lengths on each run, so those that are close count as one.
func (s *Set) nameLengths() {
	var typical [2]map[string]string
	differ := false
	for i, name := range []string{promptSetting, outputSetting} {
		var kinds int
		if at := s.settingIndex(name); at >= 0 {
			typical[i], kinds = typicalLengths(s.Settings[at].all(len(s.Runs)))
		}
		differ = differ || kinds > 1
	}
	for i, name := range []string{outputSetting, promptSetting} {
		at := s.settingIndex(name)
		if at < 0 {
			continue
		}
		if !differ {
			s.Settings = slices.Delete(s.Settings, at, at+1)
			continue
		}
		for id, length := range s.Settings[at].all(len(s.Runs)) {
			if length != "" {
				s.Runs[id].Workload = joinLabel(strings.TrimSuffix(name, "_tokens")+" "+typical[1-i][length], s.Runs[id].Workload)
			}
		}
	}
}

// typicalLengths gives for each length the middle one of those close to it, and counts those groups.
func typicalLengths(lengths []string) (typical map[string]string, groups int) {
	const near = 1.2
	var sorted []int
	for _, text := range lengths {
		if length, err := strconv.Atoi(text); err == nil {
			sorted = append(sorted, length)
		}
	}
	slices.Sort(sorted)
	typical = map[string]string{}
	for ; len(sorted) > 0; groups++ {
		end := sort.Search(len(sorted), func(i int) bool { return float64(sorted[i]) > near*float64(sorted[0]) })
		end = max(end, 1)
		for _, length := range sorted[:end] {
			typical[strconv.Itoa(length)] = strconv.Itoa(sorted[end/2])
		}
		sorted = sorted[end:]
	}
	return typical, groups
}

// noteRepeats warns where runs look like repeats while a plain table has text that was not read.
func (l *loader) noteRepeats() {
	if !l.hasUnreadText {
		return
	}
	seen, repeats := map[identity]bool{}, 0
	for id := range l.set.Runs {
		key := wholeIdentity(&l.set.Runs[id])
		if seen[key] {
			repeats++
		}
		seen[key] = true
	}
	if repeats > 0 {
		l.notices.Warn(`Counted as repeats of other runs: %s. The data has columns of text that were not read. If one of them distinguishes runs, name it as in rename = { setup = ["…"] }.`,
			units.Count(repeats, "run"))
	}
}
