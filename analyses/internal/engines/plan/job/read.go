//go:build !wasip1

package job

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"path"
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
	doubts   []string
	// isPartial says that a file which is not read may replace any default.
	isPartial bool
	// isFinal says that these are all the arguments with which the job ran, as in a log.
	isFinal bool
}

// Read reads the files of one job. A log wins over a script and a script over a configuration, which
// is the order in which a job settles its values. Among files of one kind, the later one wins.
func Read(files engine.Files, names []string) (*Job, error) {
	if len(names) > maxFiles {
		return nil, diag.Key("job", "job names %d files, and the limit is %d; name only the files of one run", len(names), maxFiles)
	}
	var configurations, logs []part
	var scripts []shell.Script
	for _, name := range names {
		text, isWhole, err := readStart(files, name)
		if err != nil {
			return nil, err
		}
		var read part
		switch kind := kindOf(name, text, isWhole); kind {
		case scriptFile:
			scripts = append(scripts, shell.Script{Name: name, Text: string(text)})
		case logFile:
			read, err = readLog(files, name)
			read.isFinal = true
			logs = append(logs, read)
		default:
			read, err = readConfiguration(kind, name, text)
			configurations = append(configurations, read)
		}
		if err != nil {
			return nil, err
		}
	}
	launch, err := readScripts(scripts)
	if err != nil {
		return nil, err
	}
	return combine(names[0], slices.Concat(configurations, []part{launch}, logs))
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
		maps.Copy(all, p.settings)
		isPartial = isPartial || p.isPartial
		if doubts = append(doubts, p.doubts...); p.cautious == nil {
			p.cautious = p.settings
		}
		maps.Copy(cautious, p.cautious)
	}
	job, err := translate(all)
	if err != nil {
		return nil, diag.At(name, 0, "%v", err)
	}
	job.Doubts = append(doubts, job.Doubts...)
	isPartial = isPartial || all.hasAny("job.config_file") && !all.hasAny("model.flavor")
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
	t := &translator{Job: &Job{Origins: map[string]Origin{}}, settings: maps.Clone(all)}
	switch {
	case all.hasAny(nemoSigns...):
		t.Framework = "NeMo"
		t.nemo()
	case all.hasAny(titanSigns...):
		t.Framework = "torchtitan"
		t.titan()
	case all.hasAny(megatronSigns...):
		t.Framework = "Megatron-LM"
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
