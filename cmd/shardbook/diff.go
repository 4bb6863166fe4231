package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shardbook/shardbook/analyses/units"
	"github.com/shardbook/shardbook/generator"
)

func diffCommand() *cobra.Command {
	var percent float64
	command := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "List the values that changed between two built sites, as Markdown",
		Long: "List the values that changed between two built sites, as Markdown.\n\n" +
			"OLD and NEW are built sites or their results.json. Only directives with an id are compared.\n" +
			"The exit status is 1 if a value has disappeared, or has changed by more than --threshold.",
		Args: cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			var threshold *float64
			if command.Flags().Changed("threshold") {
				if threshold = &percent; !(percent >= 0) {
					return usagef("--threshold must be a percentage of 0 or more")
				}
			}
			table, failures, err := generator.Diff(args[0], args[1], threshold)
			if fmt.Fprint(command.OutOrStdout(), generator.Printable(table)); failures > 0 {
				return fmt.Errorf("%s disappeared or changed by more than the threshold", units.Count(failures, "value"))
			}
			return err
		},
	}
	command.Flags().Float64Var(&percent, "threshold", 0, "fail if a number rises or falls by more than this `PERCENT`")
	return command
}
