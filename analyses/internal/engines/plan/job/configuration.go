//go:build !wasip1

package job

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/internal/engines/plan/job/shell"
	"github.com/shardbook/shardbook/analyses/param"
)

func readConfiguration(kind fileKind, name string, text []byte) (part, error) {
	if kind == pythonFile {
		return part{}, diag.At(name, 0, "is Python, which cannot be read without running it; name the run's log or launch script, or %s", byHand)
	}
	if kind == tomlFile {
		return readTitan(name, string(text))
	}
	entries, nulls, err := readYAML(shell.Place{File: name}, string(text), kind == jsonFile)
	if err != nil {
		return part{}, err
	}
	var read part
	for _, as := range []func(settings) settings{asNeMo, asDeepSpeed, asMegatron} {
		if read.settings = as(entries); read.settings != nil {
			maps.Copy(nulls, entries) // alone, the nulls would not be recognised as this framework's
			read.cleared = as(nulls)
			maps.DeleteFunc(read.cleared, func(_ string, s setting) bool { return !s.isCleared() })
			break
		}
	}
	if read.settings == nil && entries.hasAny("model_type", "architectures") {
		return part{}, diag.At(name, 0, "describes a model and not a job; name it with the key model")
	} else if read.settings == nil {
		return part{}, diag.At(name, 0, "is not a configuration of Megatron-LM, NeMo 1 or DeepSpeed; name one of those, or %s", byHand)
	}
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		isFile := func(value string) bool { return value != "" && value != "_self_" }
		if includes.MatchString(path) && slices.ContainsFunc(entries[path].values, isFile) {
			read.isPartial = true
			read.doubts = []string{fmt.Sprintf("The configuration builds on other files (%s). Add them before it in job, or their settings are missed.", placeName(entries[path].Place))}
		}
	}
	return read, nil
}

var includes = regexp.MustCompile(`^(defaults|extends|includes|bases|modules\.\w+\.config)$`)

// asMegatron reads flags by their last name, in whatever sections the file has, or gives nil.
func asMegatron(entries settings) settings {
	flags := settings{}
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		s := entries[path]
		bare := strings.TrimSuffix(path, ".value") // as Weights & Biases saves them
		name := bare[strings.LastIndex(bare, ".")+1:]
		if bare != path {
			s.written = name
		}
		if strings.HasPrefix(s.written, "--") && strings.Contains(s.first(), shell.Unknown) {
			s.doubt = setAtRunTime
		}
		if earlier, ok := flags[name]; ok && (earlier.doubt != "" || !slices.Equal(earlier.values, s.values)) {
			s.doubt = "has different values in different sections"
		}
		flags[name] = s
	}
	hasShape := flags.hasAny("num_layers") && flags.hasAny("hidden_size") && flags.hasAny("num_attention_heads")
	isNeoX := flags.hasAny("pipe_parallel_size", "pos_emb") // which has many of the names, but other defaults
	if isNeoX || flags.hasAny("architectures") || !hasShape && !flags.hasAny("tensor_model_parallel_size", "pipeline_model_parallel_size", "ffn_hidden_size", "use_distributed_optimizer") {
		return nil
	}
	return flags
}

// flatten gives each value of a TOML table by its dotted path.
func flatten(into settings, table param.Table, file, prefix string) {
	for _, entry := range table {
		if inner, ok := entry.Value.(param.Table); ok {
			flatten(into, inner, file, prefix+entry.Key+".")
			continue
		}
		s := setting{written: prefix + entry.Key, Place: shell.Place{File: file, Line: entry.Line}}
		for _, item := range param.List(entry.Value) {
			text, _ := param.Scalar(item)
			s.values = append(s.values, text)
		}
		into[canonical(s.written)] = s
	}
}
