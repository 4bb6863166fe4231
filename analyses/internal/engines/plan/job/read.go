//go:build !wasip1

package job

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/plan/job/shell"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/textfile"
)

const (
	maxFiles = 16
	// maxBytes bounds a file that is read whole. Only a log may be larger.
	maxBytes = 1 << 20

	byHand = "write model (or layers, hidden and heads), nodes, seq_len, global_batch, micro_batch, tp and pp in place of job"
)

// A part is what one file says or, for scripts, which share variables, what they all say.
type part struct {
	settings settings
	// cautious is the same part, read with variables that the scripts do not set treated as unknown. It is nil if that
	// changes nothing.
	cautious settings
	// cleared holds the nulls of a configuration, which undo what earlier files set.
	cleared settings
	doubts  []string
	// isPartial says that a file which is not read may replace any default.
	isPartial bool
	// isFinal says that these are all the arguments with which the job ran, as in a log.
	isFinal bool
	// isBase says that this is a configuration of the framework, which a script may override.
	isBase bool
}

// Read reads the files of one job. A log wins over a script and a script over a configuration, which
// is the order in which a job settles its values. Among files of one kind, the later one wins.
func Read(files engine.Files, names []string) (*Job, error) {
	if len(names) > maxFiles {
		return nil, diag.Key("job", "job names %d files, and the limit is %d; name only the files of one run", len(names), maxFiles)
	}
	var sources []source
	for _, name := range names {
		text, isWhole, err := readStart(files, name)
		if err != nil {
			return nil, err
		}
		s := source{name: name, kind: kindOf(name, text, isWhole)}
		switch s.kind {
		case scriptFile:
			s.script = string(text)
		case logFile:
			s.part, err = readLog(files, name)
			s.isFinal = true
		default:
			s.part, err = readConfiguration(s.kind, name, text)
			s.isBase = isJob(s.settings)
		}
		if err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	job, err := assemble(sources)
	if err != nil {
		return nil, err
	}
	job.Doubts = append(job.Doubts, unused(job, sources)...)
	return job, nil
}

// A source is one file. A script is kept as text, because scripts are followed together.
type source struct {
	name   string
	kind   fileKind
	script string
	part
}

// unused names the files without which the job is the same. A log is expected to replace the other files.
func unused(job *Job, sources []source) (doubts []string) {
	if len(sources) == 1 || slices.ContainsFunc(sources, func(s source) bool { return s.isFinal }) {
		return nil
	}
	for i, s := range sources {
		if without, err := assemble(slices.Concat(sources[:i], sources[i+1:])); err == nil && reflect.DeepEqual(job, without) {
			doubts = append(doubts, fmt.Sprintf("Nothing was taken from %s. If it has settings that matter, write them as keys.", path.Base(s.name)))
		}
	}
	return doubts
}

func assemble(sources []source) (*Job, error) {
	var configurations, logs []part
	var scripts []shell.Script
	for _, s := range sources {
		switch s.kind {
		case scriptFile:
			scripts = append(scripts, shell.Script{Name: s.name, Text: s.script})
		case logFile:
			logs = append(logs, s.part)
		default:
			configurations = append(configurations, s.part)
		}
	}
	launch, err := readScripts(scripts)
	if err != nil {
		return nil, err
	}
	return combine(sources[0].name, slices.Concat(configurations, []part{launch}, logs))
}

func readStart(files engine.Files, name string) (text []byte, isWhole bool, err error) {
	file, err := input.Open(files, name)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	text, err = io.ReadAll(io.LimitReader(file, maxBytes+1))
	isWhole = len(text) <= maxBytes
	if text = textfile.Decode(text); bytes.Contains(text, dumpStart) {
		err = nil // a log that is still being compressed
	}
	return text, isWhole, err
}

type fileKind int

const (
	logFile fileKind = iota
	scriptFile
	tomlFile
	yamlFile
	jsonFile
	pythonFile
)

var (
	kindsByExtension = map[string]fileKind{
		".sh": scriptFile, ".bash": scriptFile, ".slurm": scriptFile, ".sbatch": scriptFile, ".pbs": scriptFile,
		".toml": tomlFile, ".yaml": yamlFile, ".yml": yamlFile, ".json": jsonFile, ".py": pythonFile, ".log": logFile, ".out": logFile,
	}
	tomlSection = regexp.MustCompile(`(?m)^\[(model|training|parallelism)\]`)
	yamlSection = regexp.MustCompile(`(?m)^(MODEL_ARGS|model|trainer|(--)?num[-_]layers):`)
	scriptLine  = regexp.MustCompile(`(?m)^(#!|#SBATCH)|(^|\s)--[a-z]`)
)

func kindOf(name string, text []byte, isWhole bool) fileKind {
	kind, isNamed := kindsByExtension[path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))]
	switch {
	case !isWhole:
		return logFile
	case isNamed:
		return kind
	case bytes.HasPrefix(text, []byte("#!")):
		return scriptFile
	case bytes.Contains(text, dumpStart):
		return logFile
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")):
		return jsonFile
	case tomlSection.Match(text):
		return tomlFile
	case yamlSection.Match(text):
		return yamlFile
	case scriptLine.Match(text):
		return scriptFile
	}
	return logFile
}

// combine translates the parts, twice if necessary, and marks the values that assume an empty environment.
func combine(name string, parts []part) (*Job, error) {
	all, cautious := settings{}, settings{}
	var doubts []string
	isPartial := false
	for _, p := range parts {
		if p.isFinal { // only the cluster and DeepSpeed's configuration are still needed
			isArgument := func(name string, _ setting) bool {
				return !strings.Contains(name, ":") && !slices.Contains(launcherSigns, name)
			}
			maps.DeleteFunc(all, isArgument)
			maps.DeleteFunc(cautious, isArgument)
			doubts, isPartial = nil, false
		}
		all.clear(p.cleared)
		cautious.clear(p.cleared)
		all.overlay(p.settings)
		isPartial = isPartial || p.isPartial
		if doubts = append(doubts, p.doubts...); p.cautious == nil {
			p.cautious = p.settings
		}
		cautious.overlay(p.cautious)
	}
	job, err := translate(all)
	if err != nil {
		return nil, diag.At(name, 0, "%v", err)
	}
	job.Doubts = append(doubts, job.Doubts...)
	// NeMo always starts from a configuration. torchtitan can do without one.
	needsBase := all.hasAny(nemoSigns...) || all.hasAny("job.config_file") || all.hasAny(titanSigns...) && !all.hasAny("model.flavor")
	if needsBase && !slices.ContainsFunc(parts, func(p part) bool { return p.isBase || p.isFinal }) {
		isPartial = true
		job.Doubts = append(job.Doubts, "The script overrides a configuration that is not in job. Add that file, or its settings are missed.")
	}
	for key, origin := range job.Origins {
		if isPartial && origin.Basis == Default {
			job.Origins[key] = Origin{Assumed, origin.Source + ", unless a file that is not in job changes it"}
		}
	}
	wary, err := translate(cautious)
	if err != nil {
		return job, nil
	}
	for _, entry := range job.Keys {
		origin, other := job.Origins[entry.Key], wary.Origins[entry.Key]
		if other.Basis == Unknown && origin.Basis != Unknown && origin.Basis != Assumed {
			job.Origins[entry.Key] = Origin{Assumed, origin.Source + ", unless an argument, the environment or a sourced file changes it"}
		}
	}
	return job, nil
}

var errNoFramework = errors.New("has no settings of Megatron-LM, torchtitan, NeMo 1 or DeepSpeed; " +
	"if it calls another script or names a configuration, add that file to job, or else " + byHand)

func translate(all settings) (*Job, error) {
	t := &translator{Job: &Job{Origins: map[string]Origin{}}, settings: all.settled()}
	switch {
	case all.hasAny(nemoSigns...):
		t.Framework = NeMo
		t.nemo()
	case all.hasAny(titanSigns...):
		t.Framework = Titan
		t.titan()
	case all.hasAny(megatronSigns...):
		t.Framework = Megatron
		t.megatron()
	case !all.hasAny(deepSpeedSigns...):
		return nil, errNoFramework
	}
	if all.hasAny(deepSpeedSigns...) {
		t.deepSpeed()
	}
	t.cluster()
	return t.Job, nil
}
