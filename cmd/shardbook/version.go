package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// release is set by the linker in packaged builds.
var release string

func version() string {
	name, facts := release, []string{}
	if build, ok := debug.ReadBuildInfo(); ok {
		name = cmp.Or(name, strings.Trim(build.Main.Version, "()"))
		for _, setting := range build.Settings {
			switch {
			case setting.Key == "vcs.revision":
				facts = append(facts, "commit "+setting.Value[:min(12, len(setting.Value))])
			case setting.Key == "-tags" && strings.Contains(setting.Value, "release"):
				facts = append(facts, "browser libraries embedded")
			}
		}
	}
	facts = append(facts, runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
	return fmt.Sprintf("%s (%s)", cmp.Or(name, "devel"), strings.Join(facts, ", "))
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(command *cobra.Command, _ []string) { fmt.Fprintln(command.OutOrStdout(), "shardbook", version()) },
	}
}
