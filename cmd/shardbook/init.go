package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/shardbook/shardbook/cmd/shardbook/internal/starter"
	"github.com/shardbook/shardbook/generator"
)

func initCommand() *cobra.Command {
	var from string
	command := &cobra.Command{
		Use:   "init DIR",
		Short: "Start a site, with a page for each engine and a GitHub Pages workflow",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			write, out := starter.Write, command.ErrOrStderr()
			if command.Flags().Changed("from") {
				if err := importWiki(out, from, args[0]); err != nil {
					return err
				}
				write = starter.WriteGitFiles
			}
			kept, err := write(args[0])
			for _, name := range kept {
				fmt.Fprintf(out, "Kept your %s.\n", name)
			}
			if err == nil {
				fmt.Fprintf(out, "Started a site in %s. Preview it there with: shardbook serve --open\n", args[0])
			}
			return err
		},
	}
	command.Flags().StringVar(&from, "from", "", "convert the wiki that has this `mkdocs.yml`, instead of writing example pages")
	return command
}

func importWiki(out io.Writer, settings, dir string) error {
	pages, losses, err := generator.ImportMkDocs(settings, dir)
	if err != nil {
		return err
	}
	printProblems(out, losses)
	fmt.Fprintf(out, "Pages copied: %d. Warnings about what was not converted: %d. To find broken links, run: shardbook check %s\n", pages, len(losses), dir)
	return nil
}
