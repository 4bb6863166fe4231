package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator"
)

// siteCommand makes a command that takes an optional SITE.
func siteCommand(name, short string, o *generator.Options, run func(*cobra.Command) error) *cobra.Command {
	return &cobra.Command{
		Use:   name + " [SITE]",
		Short: short,
		Long:  short + ".\n\nSITE is the folder that contains site.toml. The default is the current folder, or its nearest parent with that file.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := generator.CheckBaseURL(o.BaseURL); err != nil {
				return usagef("--base-url %v", err)
			}
			if o.Meter, o.Counted = meter(command), expectPages; len(args) > 0 {
				o.Root = args[0]
			}
			return run(command)
		},
	}
}

func buildCommand() *cobra.Command {
	var o generator.Options
	var watch bool
	command := siteCommand("build", "Write the site", &o, func(command *cobra.Command) error {
		if watch {
			return untilInterrupted(command, func(ctx context.Context) error {
				return generator.Watch(ctx, o, listener(command, printBuild))
			})
		}
		if o.Poll {
			return usagef("--poll needs --watch")
		}
		summary, err := generator.Build(command.Context(), o)
		if err != nil && !summary.Failed {
			return err
		}
		return printBuild(command.ErrOrStderr(), summary)
	})
	flags := command.Flags()
	flags.StringVar(&o.Out, "out", "", "write to `DIR` (default SITE/public)")
	addPassFlags(command, &o)
	flags.BoolVar(&o.KeepGoing, "keep-going", false, "write the site even if it has errors, and show each error in its page; the exit status is still 1")
	flags.BoolVar(&watch, "watch", false, "keep running, and rebuild the affected pages after each change")
	flags.BoolVar(&o.Poll, "poll", false, pollHelp)
	return command
}

// addPassFlags adds the flags that build and check share.
func addPassFlags(command *cobra.Command, o *generator.Options) {
	flags := command.Flags()
	flags.StringVar(&o.BaseURL, "base-url", "", "the `URL` at which the site is published; overrides base_url")
	flags.BoolVar(&o.Drafts, "drafts", false, "include drafts")
	flags.BoolVar(&o.Strict, "strict", false, "fail on warnings too")
	flags.BoolVar(&o.NoCache, "no-cache", false, "do not read or write cached results")
}

func printBuild(w io.Writer, summary generator.Summary) error {
	for _, note := range summary.Notes {
		fmt.Fprintln(w, "note: "+generator.Printable(note))
	}
	switch {
	case summary.Written:
		return printSummary(w, "Built", summary)
	case summary.Partial:
		return printSummary(w, "Wrote only part of the site. Checked", summary)
	}
	return printSummary(w, "Wrote nothing. Checked", summary)
}

// printSummary ends a pass with its diagnostics and one line.
func printSummary(w io.Writer, verb string, summary generator.Summary) error {
	printProblems(w, summary.Problems)
	return printCounts(w, verb, summary)
}

func printCounts(w io.Writer, verb string, summary generator.Summary) error {
	line := verb + " " + summary.Counts()
	errorCount := summary.Problems.Errors()
	if errorCount > 0 {
		line += "; " + units.Count(errorCount, "error")
	}
	if warnings := len(summary.Problems) - errorCount; warnings > 0 {
		line += "; " + units.Count(warnings, "warning")
	}
	fmt.Fprintln(w, line)
	if summary.Failed {
		return errReported
	}
	return nil
}
