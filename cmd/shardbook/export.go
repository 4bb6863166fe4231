package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shardbook/shardbook/generator"
)

func exportCommand() *cobra.Command {
	var o generator.Options
	var out string
	command := &cobra.Command{
		Use:   "export PAGE.md",
		Short: "Write one page as one self-contained HTML file",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if slices.Contains([]string{".md", ".markdown", ".toml"}, strings.ToLower(filepath.Ext(out))) {
				return usagef("--out %s would overwrite a source file with HTML; name an .html file", out)
			}
			if err := generator.CheckBaseURL(o.BaseURL); err != nil {
				return usagef("--base-url %v", err)
			}
			o.Meter = meter(command)
			html, warnings, err := generator.Export(command.Context(), args[0], o)
			if printProblems(command.ErrOrStderr(), warnings); err != nil {
				return err
			}
			if out == "" && isTerminal(command.OutOrStdout()) {
				out = strings.TrimSuffix(filepath.Base(args[0]), filepath.Ext(args[0])) + ".html"
			}
			if out == "" || out == "-" {
				_, err = command.OutOrStdout().Write(html)
			} else if err = generator.WriteFile(out, html); err == nil {
				fmt.Fprintf(command.ErrOrStderr(), "Wrote %s\n", out)
			}
			return err
		},
	}
	command.Flags().StringVar(&out, "out", "", "write to `FILE` (default: standard output, or PAGE.html if that is a terminal)")
	command.Flags().StringVar(&o.BaseURL, "base-url", "", "the `URL` of the published site, for links to other pages; overrides base_url")
	return command
}
