// Shardbook builds static sites of reports on distributed training and inference.
// Run "shardbook help" for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator"
	"github.com/shardbook/shardbook/generator/progress"
)

// The exit statuses.
const (
	exitFine       = 0
	exitBadInput   = 1
	exitBadCommand = 2
)

// errReported ends a command whose diagnostics have been printed.
var errReported = errors.New("failed")

// A usageError is a fault of the command line rather than of the input.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	paceCollections()
	os.Exit(execute(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "shardbook",
		Short:         "Build static sites with live analyses of distributed training and inference",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(commands()...)
	root.SetVersionTemplate("shardbook {{.Version}}\n")
	root.SetArgs(args)
	root.SetIn(stdin)
	results := &checkedWriter{Writer: stdout}
	root.SetOut(results)
	root.SetErr(stderr)
	refuseUnknownTopics(root)
	// An error that cobra reports before a command starts is a usage error.
	started := false
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }

	command, err := root.ExecuteContextC(ctx)
	if lost := results.failure.Load(); lost != nil {
		if err == nil || errors.Is(err, *lost) || errors.Is(err, errReported) {
			started, err = true, fmt.Errorf("cannot write the results: %w", *lost)
		}
	}
	switch {
	case err == nil:
		return exitFine
	case !started || errors.As(err, &usageError{}):
		fmt.Fprintf(stderr, "error: %v\nSee \"%s --help\".\n", err, command.CommandPath())
		return exitBadCommand
	case !errors.Is(err, errReported):
		printProblems(stderr, diag.From(err).Sorted())
	}
	return exitBadInput
}

// A checkedWriter keeps its first error, so that a command fails if its output was lost, for example on a full disk.
type checkedWriter struct {
	io.Writer
	failure atomic.Pointer[error]
}

func (w *checkedWriter) Write(content []byte) (int, error) {
	n, err := w.Writer.Write(content)
	if err != nil {
		w.failure.CompareAndSwap(nil, &err)
	}
	return n, err
}

// refuseUnknownTopics makes "help x" and "completion x" usage errors. Cobra would accept them.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			command.Args = cobra.ArbitraryArgs
			command.RunE = func(*cobra.Command, []string) error { return usagef("name a shell: bash, fish, powershell or zsh") }
		}
	}
}

func commands() []*cobra.Command {
	return []*cobra.Command{
		initCommand(), serveCommand(), buildCommand(), checkCommand(), runCommand(),
		exportCommand(), diffCommand(), freezeCommand(), versionCommand(),
	}
}

func printProblems(w io.Writer, problems diag.List) {
	for _, problem := range problems {
		fmt.Fprintln(w, generator.Printable(problem.Printed()))
	}
}

func isTerminal(w io.Writer) bool {
	if checked, ok := w.(*checkedWriter); ok {
		w = checked.Writer
	}
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// meter shows progress only on a terminal.
func meter(command *cobra.Command) *progress.Meter {
	if isTerminal(command.ErrOrStderr()) && os.Getenv("TERM") != "dumb" {
		return progress.New(command.ErrOrStderr())
	}
	return nil
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func choiceFlag(command *cobra.Command, name, help string, allowed ...string) *choice {
	flag := &choice{allowed[0], allowed}
	command.Flags().Var(flag, name, help)
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)) // the flag was just added
	return flag
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return errors.New("choose from " + strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}
