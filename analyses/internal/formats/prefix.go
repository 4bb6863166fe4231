package formats

import (
	"regexp"
	"strings"
)

// launcherPrefix matches what launchers and log collectors put before each line, in any order.
var launcherPrefix = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`\[?\d{4}-\d\d-\d\d[T ][\d:.,]+(?:Z|[+-]\d\d:?\d\d)?\]?:? `, // a date and time
	`\[?\d\d:\d\d:\d\d(?:\.\d+)?\]? `,                           // a time
	`\[\d+,\d+\]<std\w+>:`,                                      // mpirun --tag-output
	` *\d+: `,                                                   // srun --label
	`\[(?:rank|default)\d+\]:`,                                  // torchrun
	`\[pod/\S+\] `,                                              // kubectl logs --prefix
	`[\w.-]+ +\| `,                                              // docker compose
	`std(?:out|err) [FP] `,                                      // a container's log file
}, "|") + `)+`)

func withoutLauncherPrefix(line string) string {
	if !strings.ContainsAny(line, ":|]") {
		return line
	}
	return line[len(launcherPrefix.FindString(line)):]
}
