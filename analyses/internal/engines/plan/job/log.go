//go:build !wasip1

package job

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/engines/plan/job/shell"
	"github.com/shardbook/shardbook/analyses/internal/input"
	"github.com/shardbook/shardbook/analyses/textfile"
)

// maxArguments bounds the names of one dump. Megatron-LM prints about 700.
const maxArguments = 10_000

var (
	dumpStart = []byte("-- arguments --")
	// dumpLine matches "  name ....... value" after any prefix of ranks, hosts or times.
	dumpLine    = regexp.MustCompile(`(?:^|[\s:\]])([a-z][a-z0-9_]*) \.{3,}:? +(.*)`)
	paddedVocab = regexp.MustCompile(`padded vocab \(size: (\d+)\)`)
	colourCode  = regexp.MustCompile("\x1b\\[[0-9;]*m")
)

// A logReader finds the arguments that Megatron-LM prints when it starts.
type logReader struct {
	at shell.Place
	// open holds the dump that is being read, and whole the last that reached its end.
	open, whole settings
	inside      bool
	dumps       int
	// printed is the last dump alone, and changed says that two dumps differ.
	printed settings
	changed bool
}

// readLog streams a log of any size. A job that was restarted has several dumps, and the last counts.
func readLog(files engine.Files, name string) (part, error) {
	file, err := input.Open(files, name)
	if err != nil {
		return part{}, err
	}
	defer file.Close()
	// A dump that was pasted without its first line starts at its first argument.
	log := logReader{at: shell.Place{File: name}, open: settings{}, inside: true}
	lines := bufio.NewReaderSize(textfile.NewReader(file), 1<<16)
	for isRest := false; err == nil; {
		var line []byte
		var isCut bool
		if line, isCut, err = lines.ReadLine(); !isRest {
			log.at.Line++
			log.read(line)
		}
		isRest = isCut
	}
	if log.whole == nil && !errors.Is(err, io.EOF) {
		return part{}, err
	}
	return log.result()
}

func (l *logReader) read(line []byte) {
	switch {
	case bytes.Contains(line, []byte("- end of arguments -")):
		if l.inside && l.open.hasAny("hidden_size") {
			l.changed = l.changed || l.dumps > 0 && !maps.EqualFunc(l.printed, l.open, func(a, b setting) bool { return slices.Equal(a.values, b.values) })
			l.whole, l.printed, l.dumps = l.open, maps.Clone(l.open), l.dumps+1
		}
		l.open, l.inside = settings{}, false
	case bytes.Contains(line, dumpStart):
		l.inside = true
	case l.inside && bytes.Contains(line, []byte(" ...")) && len(l.open) < maxArguments:
		if match := dumpLine.FindSubmatch(colourCode.ReplaceAll(line, nil)); match != nil {
			name, value := string(match[1]), strings.TrimSpace(string(match[2]))
			if l.open[name] = (setting{written: name, Place: l.at, values: []string{value}}); value == "None" || value == "[]" {
				delete(l.open, name)
			}
		}
	case l.whole != nil && bytes.Contains(line, []byte(" zero_optimization_stage ..")):
		if match := dumpLine.FindSubmatch(line); match != nil { // DeepSpeed prints its own settings later
			l.whole[ds+"zero_optimization.stage"] = setting{written: "zero_optimization_stage", Place: l.at, values: []string{string(bytes.TrimSpace(match[2]))}}
		}
	case l.whole != nil && bytes.Contains(line, []byte("padded vocab")):
		// The tokenizer gives the vocabulary, so it comes after the dump.
		if match := paddedVocab.FindSubmatch(line); match != nil {
			l.whole["vocab_size"] = setting{written: "padded vocab", Place: l.at, values: []string{string(match[1])}}
		}
	}
}

func (l *logReader) result() (part, error) {
	switch {
	case l.changed:
		return part{settings: l.whole, doubts: []string{fmt.Sprintf("The log prints its arguments %d times, and the last list is used.", l.dumps)}}, nil
	case l.whole != nil:
		return part{settings: l.whole}, nil
	case l.open.hasAny("hidden_size") && l.open.hasAny("world_size"): // which is near the end of the alphabet
		return part{settings: l.open}, nil
	case l.open.hasAny(megatronSigns...) || l.open.hasAny("adam_beta1"):
		return part{}, diag.At(l.at.File, 0, `ends in the middle of its arguments; copy the log up to "end of arguments", or %s`, byHand)
	}
	return part{}, diag.At(l.at.File, 0, "is not a script or configuration of a known kind, nor a log with Megatron-LM's list of arguments; name one of those, or %s", byHand)
}
