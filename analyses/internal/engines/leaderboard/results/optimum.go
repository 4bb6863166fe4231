package results

import (
	"path"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/tabular"
)

// optimum-benchmark saves each run as one file, and again as a report and a configuration (the two halves).
const (
	wholeFile  = "benchmark.json"
	reportFile = "benchmark_report.json"
	configFile = "benchmark_config.json"
)

// sibling gives the name that another of a run's files has, or "" if name is not a file of that kind.
func sibling(name, kind, other string) string {
	at := strings.LastIndex(name, kind)
	if at < 0 || strings.Contains(name[at:], "/") {
		return ""
	}
	return name[:at] + other + name[at+len(kind):]
}

// withoutRepeatedHalves leaves one file for each run, when a folder or a glob named several.
func withoutRepeatedHalves(names []string) []string {
	listed := map[string]bool{}
	for _, name := range names {
		listed[name] = true
	}
	var kept []string
	for _, name := range names {
		if !listed[sibling(name, reportFile, wholeFile)] && !listed[sibling(name, configFile, wholeFile)] && !listed[sibling(name, configFile, reportFile)] {
			kept = append(kept, name)
		}
	}
	return kept
}

// joinConfig completes a sheet that is the report half of a run with the configuration beside it.
func (l *loader) joinConfig(files engine.Files, s *sheet) error {
	if s.table.Len() != 1 || s.column(modelHeaders...) != nil || s.renames.has("model") ||
		s.column("prefill.latency.mean", "prefill.latency.p50", "forward.latency.mean", "forward.latency.p50") == nil {
		return nil
	}
	name := sibling(s.file, reportFile, configFile)
	if name == "" {
		name = strings.TrimSuffix(s.file, path.Base(s.file)) + configFile
	}
	if _, err := files.Match(name); err != nil {
		return diag.At(s.file, 0, "has only the results of a run and does not name its model; put %s beside it, or use %s", configFile, wholeFile)
	}
	config, err := tabular.Read(files, name, l.options)
	if err != nil {
		return err
	}
	if config.Len() != 1 {
		return diag.At(name, 0, "holds %d configurations, but the report beside it is of one run", config.Len())
	}
	s.addHeaders("config.", config)
	return nil
}
