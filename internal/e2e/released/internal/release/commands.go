package release

import (
	"context"
	"regexp"
	"strings"
)

var (
	commandList = regexp.MustCompile(`(?s)Available Commands:\n(.*?)\n\n`)
	flagLine    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S+)?  .*?( \(default .*\))?$`)
)

// Commands lists what a build of the command offers, by its help: a line for each command
// and for each spelling of a flag. A flag's line says whether it takes a value, and its default.
func Commands(ctx context.Context, tool string, command ...string) ([]string, error) {
	help, err := Run(ctx, "", tool, append(command, "--help")...)
	if err != nil {
		return nil, err
	}
	name := strings.Join(append([]string{"celerity-dsgen"}, command...), " ")
	lines := []string{name}
	for _, flag := range flagLine.FindAllStringSubmatch(help, -1) {
		short, long, value, byDefault := flag[1], flag[2], flag[3], flag[4]
		if value != "" {
			value = " VALUE"
		}
		lines = append(lines, name+" "+long+value+byDefault)
		if short != "" {
			lines = append(lines, name+" "+short+" is "+long)
		}
	}
	if list := commandList.FindStringSubmatch(help); list != nil {
		for line := range strings.Lines(list[1]) {
			below, err := Commands(ctx, tool, append(command, strings.Fields(line)[0])...)
			if err != nil {
				return nil, err
			}
			lines = append(lines, below...)
		}
	}
	return lines, nil
}
