// Command manual writes minder's man pages and shell completions for a release.
// It is a program of its own, so that minder does not carry the generator.
package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"minder/ui/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual DIR")
	}
	if err := write(filepath.Join(os.Args[1], "man"), filepath.Join(os.Args[1], "completions")); err != nil {
		log.Fatal(err)
	}
}

func write(man, completions string) error {
	if err := errors.Join(os.RemoveAll(man), os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cli.NewRoot()
	root.InitDefaultVersionFlag()
	return errors.Join(
		writePages(root, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "minder.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "minder.zsh")),
		root.GenFishCompletionFile(filepath.Join(completions, "minder.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "minder.ps1")),
	)
}

// writePages writes each page twice: plain for the archives, and compressed for Debian.
func writePages(cmd *cobra.Command, dir string) error {
	roff, path := md2man.Render([]byte(page(cmd))), filepath.Join(dir, pageName(cmd)+".1")
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
	_, err := packer.Write(roff)
	err = errors.Join(err, packer.Close(), os.WriteFile(path, roff, 0o644), os.WriteFile(path+".gz", packed.Bytes(), 0o644))
	for _, sub := range cmd.Commands() {
		err = errors.Join(err, writePages(sub, dir))
	}
	return err
}

func pageName(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

// page is a command's help as Markdown. Cobra's own pages show a flag's default
// in place of its argument's name, as in --allow=[].
func page(cmd *cobra.Command) string {
	var b strings.Builder
	literal := strings.NewReplacer("*", `\*`, "_", `\_`, "[", `\[`).Replace
	fmt.Fprintf(&b, "%% %s 1 \"\" minder \"minder manual\"\n\n# NAME\n%s - %s\n\n# SYNOPSIS\n**%s**\n\n# DESCRIPTION\n%s\n",
		strings.ToUpper(pageName(cmd)), pageName(cmd), cmd.Short, literal(cmd.UseLine()), cmp.Or(cmd.Long, cmd.Short+"."))
	if cmd.HasSubCommands() {
		b.WriteString("\n# COMMANDS\n")
	}
	for _, sub := range cmd.Commands() {
		fmt.Fprintf(&b, "\n**%s**(1)\n: %s\n", pageName(sub), sub.Short)
	}
	if cmd.HasLocalFlags() {
		b.WriteString("\n# OPTIONS\n")
	}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		argument, usage := pflag.UnquoteUsage(flag)
		b.WriteString("\n")
		if flag.Shorthand != "" {
			fmt.Fprintf(&b, "**-%s**, ", flag.Shorthand)
		}
		if !strings.Contains(" false 0 [] ", flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		fmt.Fprintf(&b, "**--%s** %s\n: %s\n", flag.Name, argument, literal(usage))
	})
	if cmd.HasExample() {
		fmt.Fprintf(&b, "\n# EXAMPLES\n```\n%s\n```\n", cmd.Example)
	}
	if cmd.HasParent() {
		fmt.Fprintf(&b, "\n# SEE ALSO\n**%s**(1)\n", pageName(cmd.Parent()))
	} else {
		b.WriteString("\n# SEE ALSO\nThe manual is in docs/ of the archive, or in /usr/share/doc/minder/docs.\n")
	}
	return b.String()
}
