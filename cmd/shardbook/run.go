package main

import (
	"cmp"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardbook/shardbook/analyses"
	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/analyses/textfile"
	"github.com/shardbook/shardbook/generator"
)

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run ENGINE [key=value ...]",
		Short: "Run one analysis without a site",
		// Report an unknown engine, rather than the unknown flags after it.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("name an engine: %s", strings.Join(analyses.Names(), ", "))
			}
			return usagef("unknown engine %q%s", args[0], diag.SuggestOrList(args[0], analyses.Names()))
		},
	}
	for _, e := range analyses.Engines {
		command.AddCommand(engineCommand(e))
	}
	return command
}

type runFlags struct {
	file, table, export string
	format              *choice
}

func engineCommand(e *engine.Engine) *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:   e.Name + " [key=value ...]",
		Short: e.Summary,
		Long: e.Summary + "\n\n" + generator.EngineHelp(e) +
			"\nWrite a list as a,b or [1, 2]. Write a table as '{ a = 1 }' or key.a=1.\nThe directive keys title, show, use, expect, sweep and sweep_values work here too.",
		RunE: func(command *cobra.Command, args []string) error { return runEngine(command, e, args, flags) },
		ValidArgsFunction: func(_ *cobra.Command, _ []string, _ string) (keys []string, _ cobra.ShellCompDirective) {
			for _, spec := range e.Params {
				keys = append(keys, cobra.CompletionWithDesc(spec.Name+"=", spec.Help))
			}
			return keys, cobra.ShellCompDirectiveNoSpace
		},
	}
	command.Flags().StringVarP(&flags.file, "file", "f", "", "read parameters from a TOML `FILE` (- is standard input); key=value arguments override it")
	command.Flags().StringVar(&flags.table, "table", "", "print only the table with this `NAME`")
	command.Flags().StringVar(&flags.export, "export", "", "print the export with this `NAME`: a file for another tool, such as zbv.csv")
	flags.format = choiceFlag(command, "format", "how to print the report", "text", "json", "csv", "html")
	command.MarkFlagsMutuallyExclusive("export", "table")
	return command
}

func runEngine(command *cobra.Command, e *engine.Engine, args []string, flags runFlags) error {
	typed, err := parseArguments(e, args)
	if err != nil {
		return err
	}
	fromFile, err := readParameters(command.InOrStdin(), flags.file)
	if err != nil {
		return err
	}
	written := fromFile.With(typed...)
	place := func(problems diag.List) diag.List {
		problems = written.Locate(problems, 0)
		for i, problem := range problems {
			if problem.Line > 0 {
				problems[i].File = cmp.Or(problem.File, inputName(flags.file))
			}
		}
		return problems.Sorted()
	}
	run, err := generator.Analyse(e, written, meter(command))
	if err != nil {
		return place(diag.From(err))
	}
	if err := printRun(command.OutOrStdout(), run, flags); err != nil {
		return err
	}
	if printProblems(command.ErrOrStderr(), place(run.Problems)); run.Problems.Errors() > 0 {
		return errReported
	}
	return nil
}

func printRun(w io.Writer, run *generator.Run, flags runFlags) error {
	tables := run.Tables()
	switch {
	case flags.export != "" && len(run.Exports()) == 0:
		return usagef("this analysis has no file to export")
	case flags.export != "" && !slices.Contains(run.Exports(), flags.export):
		return usagef("there is no export %q; choose from %s", flags.export, strings.Join(run.Exports(), ", "))
	case flags.export != "":
		return run.WriteExport(w, flags.export)
	case flags.table == "" && flags.format.value == "csv" && len(tables) > 0:
		flags.table = tables[0]
		if slices.Contains(tables, "sweep") {
			flags.table = "sweep"
		}
	case (flags.table != "" || flags.format.value == "csv") && !slices.Contains(tables, flags.table):
		return usagef("there is no table %q%s", flags.table, diag.SuggestOrList(flags.table, tables))
	}
	return run.Write(w, flags.format.value, flags.table)
}

func inputName(file string) string {
	if file == "-" {
		return "<stdin>"
	}
	return file
}

// fenceLines finds what surrounds a directive that was copied whole from a page.
var fenceLines = regexp.MustCompile("\\A```+\\w*|```+\\s*\\z")

func readParameters(stdin io.Reader, file string) (param.Table, error) {
	var content []byte
	var err error
	switch file {
	case "":
		return nil, nil
	case "-":
		content, err = io.ReadAll(stdin)
	default:
		content, err = os.ReadFile(file)
	}
	if err != nil {
		return nil, err
	}
	table, problems := param.ParseTOML(fenceLines.ReplaceAllString(string(textfile.Decode(content)), ""), 1)
	return table, problems.In(inputName(file)).Err()
}
