package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shardbook/shardbook/cmd/shardbook/internal/starter"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init DIR",
		Short: "Start a site, with a page for each engine and a GitHub Pages workflow",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			kept, err := starter.Write(args[0])
			for _, name := range kept {
				fmt.Fprintf(command.ErrOrStderr(), "Kept your %s.\n", name)
			}
			if err == nil {
				fmt.Fprintf(command.ErrOrStderr(), "Started a site in %s. Preview it there with: shardbook serve --open\n", args[0])
			}
			return err
		},
	}
}
