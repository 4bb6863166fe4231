//go:build !wasip1

package job

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/engines/plan/job/shell"
)

var (
	sbatchLine = regexp.MustCompile(`^\s*#SBATCH\s+([^#]*)`)
	// otherModel is a program of Megatron-LM that trains something other than a decoder.
	otherModel = regexp.MustCompile(`^(pre)?train_(bert|t5|ict|retro|vlm|vision\w*|mimo)\.py$`)
	// shortFlags are those of sbatch, srun and mpirun that give a size.
	shortFlags    = map[string]string{"-N": "--nodes", "-np": "--np", "-G": "--gpus", "-C": "--constraint"}
	shortNodes    = regexp.MustCompile(`^-N(\d+)$`)
	launcherSigns = []string{"nnodes", "nproc_per_node", "num_nodes", "num_gpus"}
	// batchSigns distinguish a training run from a checkpoint conversion, which also names the model.
	batchSigns = []string{"micro_batch_size", "global_batch_size", "job.config_file", "model.micro_batch_size", "deepspeed"}
)

// program names the setting that is present when the script trains no decoder.
const program = "launch:program"

// readScripts gives the settings of the training run that some scripts start.
func readScripts(scripts []shell.Script) (part, error) {
	slurm := settings{}
	for _, script := range scripts {
		readSbatch(slurm, script.Text, shell.Place{File: script.Name})
	}
	var readings [2]part
	for i := range readings {
		trace, err := shell.Follow(scripts, shell.Options{Variables: slurmVariables(slurm), Cautious: i == 1})
		if err != nil {
			return part{}, err
		}
		readings[i] = readTrace(trace, slurm)
	}
	trusting, cautious := readings[0], readings[1]
	onlyOverrides := trusting.settings.hasOverride() && !isJob(cautious.settings)
	if !isJob(trusting.settings) && !onlyOverrides { // it stops because it has no arguments
		return cautious, nil
	}
	trusting.cautious = cautious.settings
	return trusting, nil
}

func isJob(s settings) bool {
	return s.hasAny(megatronSigns...) || s.hasAny(titanSigns...) || s.hasAny(nemoSigns...)
}

// readSbatch adds the #SBATCH lines of a text that starts after the given place.
func readSbatch(into settings, text string, at shell.Place) {
	for line := range strings.Lines(text) {
		at.Line++
		if match := sbatchLine.FindStringSubmatch(line); match != nil {
			flags, _ := readFlags(shell.Text{Place: at, Words: strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(match[1]))}, nil)
			for name, s := range flags {
				s.written = "#SBATCH " + s.written
				into["slurm:"+name] = s
			}
		}
	}
}

func readTrace(trace *shell.Trace, slurm settings) part {
	read := part{settings: maps.Clone(slurm)}
	var runs []settings
	best := 0
	for _, command := range trace.Commands {
		flags, isOpen := readFlags(command, trace.Flags)
		rank := rankOf(flags)
		if rank > best {
			runs, read.doubts, best = nil, nil, rank
		}
		if rank == best && rank > 0 {
			runs = append(runs, flags)
			if isOpen && read.doubts == nil {
				read.doubts = []string{fmt.Sprintf("The command at %s has a part that is set only when the job runs. It is assumed to add no flags.", placeName(command.Place))}
			}
		}
	}
	if best < jobRank { // a file that only defines the flags, for another to use
		if flags, _ := readFlags(shell.Text{Words: trace.Leftovers}, trace.Flags); flags.hasAny("num_layers") {
			runs, read.doubts = []settings{flags}, []string{"The job starts no training run, so its flags are taken from all its variables."}
		}
	}
	launch := agreed(runs)
	for _, document := range trace.Documents {
		readSbatch(read.settings, document.Words[0], document.Place)
		if launch.hasAny("deepspeed", "deepspeed_config") {
			maps.Copy(read.settings, embeddedDeepSpeed(document))
		}
	}
	maps.Copy(read.settings, launch)
	for _, at := range trace.Unread[:min(1, len(trace.Unread))] {
		read.doubts = append(read.doubts, fmt.Sprintf("The script reads another file at %s. If that file has settings, add it to job.", placeName(at)))
	}
	return read
}

// The ranks say how much a command looks like the start of a training run.
const (
	launcherRank = iota + 1
	overrideRank
	jobRank
	batchRank
)

func rankOf(flags settings) int {
	switch {
	case flags.hasAny(batchSigns...):
		return batchRank
	case isJob(flags):
		return jobRank
	case flags.hasOverride():
		return overrideRank
	case flags.hasAny(launcherSigns...):
		return launcherRank
	}
	return 0
}

// agreed gives the settings of several runs, with those that differ between them as unknown.
func agreed(runs []settings) settings {
	all := settings{}
	for _, run := range runs {
		maps.Copy(all, run)
	}
	for name, s := range all {
		differs := func(run settings) bool { return !run.hasAny(name) || !slices.Equal(run[name].values, s.values) }
		if slices.ContainsFunc(runs, differs) {
			s.doubt = "differs between the runs that the script may start"
			all[name] = s
		}
	}
	return all
}

// readFlags reads a command line. It also tells whether an unknown word stands where a flag could.
func readFlags(command shell.Text, places map[string]shell.Place) (flags settings, isOpen bool) {
	flags = settings{}
	current, inProgram := "", false
	for _, word := range command.Words {
		if match := shortNodes.FindStringSubmatch(word); match != nil {
			word = "--nodes=" + match[1]
		} else if long, ok := shortFlags[word]; ok {
			word = long
		}
		if s := readOverride(word, command.Place); s.written != "" {
			current, flags[s.written] = "", s
			continue
		}
		switch {
		case strings.HasPrefix(word, "--"):
			written, value, hasValue := strings.Cut(word, "=")
			s := setting{written: strings.TrimRight(written, shell.Unknown), Place: command.Place}
			if at, ok := places[s.written]; ok {
				s.Place = at
			}
			if current = canonical(s.written); s.written != written {
				s.doubt = "depends on a condition that is known only when the job runs"
			}
			if hasValue {
				s.values = []string{strings.Trim(value, `"'`)}
			}
			if group, name, isNegated := strings.Cut(current, ".no_"); isNegated { // as in torchtitan's --compile.no-enable
				current, s.values = group+"."+name, []string{"false"}
			}
			flags[current] = s
		case strings.HasSuffix(word, ".py") && !inProgram:
			if current, inProgram = "", true; otherModel.MatchString(path.Base(word)) {
				flags[program] = setting{written: "the program", Place: command.Place, doubt: "trains a model that is not a decoder"}
			}
		default:
			s := flags[current]
			isOpen = isOpen || inProgram && word == shell.Unknown && !takesMore(current, s)
			if s.values = append(s.values, word); current != "" {
				flags[current] = s
			}
		}
	}
	return flags, isOpen
}

// switchName matches the flags that are known to take no value.
var switchName = regexp.MustCompile(`^(use|no|disable|overlap|untie)_|^(bf16|fp16|swiglu|sequence_parallel|deepspeed)$`)

// takesMore tells whether the next word is probably a value of the flag.
func takesMore(name string, s setting) bool {
	return name != "" && !switchName.MatchString(name) && (len(s.values) == 0 || strings.Contains(name, "data"))
}
