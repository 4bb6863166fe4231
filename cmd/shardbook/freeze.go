package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shardbook/shardbook/generator"
)

func freezeCommand() *cobra.Command {
	var o generator.Options
	return siteCommand("freeze", "Save the reports of directives with freeze = true, so that they build without their data", &o, func(command *cobra.Command) error {
		saved, problems, err := generator.Freeze(command.Context(), o)
		for _, name := range saved {
			fmt.Fprintln(command.OutOrStdout(), name)
		}
		printProblems(command.ErrOrStderr(), problems)
		switch {
		case err != nil || problems.Errors() > 0:
			return cmp.Or(err, errReported)
		case saved == nil:
			fmt.Fprintln(command.ErrOrStderr(), "Nothing to save: no directive has freeze = true.")
		default:
			fmt.Fprintln(command.ErrOrStderr(), "Saved. Commit these files with their pages.")
		}
		return nil
	})
}
