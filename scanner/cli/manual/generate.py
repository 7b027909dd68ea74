"""
generate.py TOP PROGRAM...: writes the man page, the shell completions and docs/commands.md under TOP. All of it comes
from the program's --help, which comes from the tables in options.c and commands.c. Run it with "make manual".
"""
from __future__ import annotations

import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

NOTICE = 'Written by "make manual" from the help of the program. Do not edit.'
PATH_VALUES = ("FILE", "DIR", "PATH", "FORMAT=FILE")
ENVIRONMENT = {
    "CUVET_CACHE": "The directory for --cache, when that is not given. Without either, nothing is cached.",
    "TMPDIR": "Where unlinked temporary files go; /tmp by default. On a tmpfs they take memory.",
    "NO_COLOR": "When set and not empty, a terminal gets no colour.",
    "SOURCE_DATE_EPOCH": "The time that an SBOM carries, in seconds since 1970; now by default.",
}
NUMBERS = "An N may end in K, M or G, for powers of 1024."
# The values that only the program knows, as the shell commands that list them.
LISTINGS = {
    "targets": r"""cuvet targets --format json | sed -n 's/^ *{"name":"\([^"]*\)".*/\1/p'""",
    "rules": r"""cuvet rules --format json | sed -n 's/^ *{"id":"\([^"]*\)".*/\1/p'""",
}


@dataclass
class Option:
    letter: str
    name: str
    value: str
    help: str

    @property
    def spellings(self) -> list[str]:
        return [f"-{self.letter}"] * bool(self.letter) + [f"--{self.name}"]

    @property
    def usage(self) -> str:
        return f"{', '.join(self.spellings)} {self.value}".strip()

    @property
    def listed_by(self) -> str:
        """The command that lists its values, if one does."""
        return {"TARGET": "targets", "RULE[:GLOB]": "rules"}.get(self.value, "")


@dataclass
class Command:
    name: str
    usage: str
    summary: str
    options: list[Option]
    formats: list[str]
    examples: list[str]


@dataclass
class Manual:
    version: str
    purpose: str
    commands: list[Command]
    limits: list[Option]
    exit_codes: list[list[str]]


def read_sections(program: list[str], *words: str) -> dict[str, list[str]]:
    """The lines under each heading of a help text. Those before the first are under ""."""
    text = subprocess.run([*program, *words], check=True, capture_output=True, text=True).stdout
    first, *rest = [[line.strip() for line in block.splitlines()] for block in text.split("\n\n")]
    return {"": first, **{lines[0]: lines[1:] for lines in rest}}


def read_command(program: list[str], name: str) -> Command:
    sections = read_sections(program, name, "--help")
    options = [Option(*re.findall(r"^(?:-(\w), )?--(\S+)(?: ([A-Z]\S*))? +(.*)", line)[0])
               for line in sections["Options"]]
    return Command(name, sections[""][0], sections[""][1], options,
                   re.findall(r"\w+", " ".join(sections.get("Formats", []))), sections["Examples"])


def read_manual(program: list[str]) -> Manual:
    sections = read_sections(program, "--help")
    names = re.findall(r"(?m)^cuvet ([a-z]+) ", "\n".join(sections["Usage"]))
    commands = [read_command(program, name) for name in names]
    return Manual(read_sections(program, "--version")[""][0], sections[""][0], commands,
                  [option for option in commands[0].options if option.name.startswith("max-")],
                  [line.split(maxsplit=1) for line in sections["Exit status"]])


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def man_page(manual: Manual) -> list[str]:
    def entries(pairs: list[list[str]]) -> list[str]:
        return [line for term, text in pairs for line in (".TP", f"\\fB{roff(term)}\\fR", roff(text))]

    release, date = re.findall(r"^(.*) \(tables of (.*)\)", manual.version)[0]
    lines = [f'.\\" {NOTICE}', f'.TH CUVET 1 {date} "{release}"', ".SH NAME",
             "cuvet \\- CUDA compatibility scanner and SBOM generator", ".SH SYNOPSIS", ".nf",
             *(roff(command.usage) for command in manual.commands), ".fi", ".SH DESCRIPTION", roff(manual.purpose),
             "It needs no GPU, toolkit, container engine or network, and never runs what it scans.",
             "An INPUT is a file, a directory or \\- for standard input, and is recognised by its content.",
             ".SH COMMANDS"]
    for command in manual.commands:
        lines += [f".SS {command.name}", roff(sentence(command.summary))]
        lines += [f"Formats: {', '.join(command.formats)}."] * bool(command.formats)
        lines += entries([[each.usage, each.help] for each in command.options if each not in manual.limits])
        lines += [".PP", ".EX", *map(roff, command.examples), ".EE"]
    lines += [".SH LIMITS", "Every command that scans takes these. Past one, the exit status is 3.", NUMBERS]
    lines += entries([[option.usage, option.help] for option in manual.limits])
    lines += [".SH ENVIRONMENT", *entries([list(pair) for pair in ENVIRONMENT.items()])]
    return lines + [".SH EXIT STATUS", *entries(manual.exit_codes)]


def markdown_page(manual: Manual) -> list[str]:
    def table(head: str, pairs: list[list[str]]) -> list[str]:
        return ["", f"| {head} | Meaning |", "|---|---|", *(f"| `{term}` | {text} |" for term, text in pairs)]

    lines = [f"<!-- {NOTICE} -->", "# Commands", "",
             "An INPUT is a file, a directory or `-`, and is recognised by its content ([inputs](inputs.md))."]
    lines += table("Exit status", manual.exit_codes) + ["", "A failure outranks an incomplete read: 1 wins over 3."]
    for command in manual.commands:
        lines += ["", f"## {command.name}", "", f"`{command.usage}`: {command.summary}."]
        lines += [f"Formats: {', '.join(command.formats)}; the first is the default."] * bool(command.formats)
        lines += ["", "```sh", *command.examples, "```"]
        lines += table("Option", [[each.usage, each.help] for each in command.options
                                  if each not in manual.limits and each.name != "help"])
    lines += ["", "## Limits and environment", "",
              f"Every command that scans also takes the `--max-` options of [limits](limits.md). {NUMBERS}"]
    return lines + table("Variable", [list(pair) for pair in ENVIRONMENT.items()])


def bash_completion(manual: Manual) -> list[str]:
    lines = [f"# {NOTICE}", "_cuvet() {", "\tlocal typed=${COMP_WORDS[COMP_CWORD]} words=", "",
             '\tcase "${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]} $typed" in',
             f"\t\"$typed $1 \"*) words='{' '.join(each.name for each in manual.commands)} --help --version' ;;"]
    for command in manual.commands:
        for option in command.options:
            words = f"$({LISTINGS[option.listed_by]})" if option.listed_by else f"'{' '.join(command.formats)}'"
            if option.listed_by or option.value == "FORMAT":
                patterns = " | ".join(f"'{command.name} {spelling} '*" for spelling in option.spellings)
                lines.append(f"\t{patterns}) words={words} ;;")
        names = " ".join(f"--{option.name}" for option in command.options)
        lines.append(f"\t'{command.name} '*' -'*) words='{names}' ;;")
        if command.name in LISTINGS:
            lines.append(f"\t'{command.name} {command.name} '*) words=$({LISTINGS[command.name]}) ;;")
    return lines + ["\tesac", '\tmapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")', "}",
                    "complete -o default -F _cuvet cuvet"]


def quoted(text: str) -> str:
    """For zsh and fish alike."""
    return "'" + text.replace("'", "'\\''") + "'"


def zsh_option(command: Command, option: Option) -> list[str]:
    action = ("_files" if option.value in PATH_VALUES else f"({' '.join(command.formats)})" if option.value == "FORMAT"
              else f"_cuvet_{option.listed_by}" if option.listed_by else " ")
    described = re.sub(r"([][:])", r"\\\1", option.help)
    repeat = "*" * option.help.endswith("repeatable")
    return [quoted(f"{repeat}{spelling}{'=' * (bool(option.value) and len(spelling) > 2)}[{described}]"
                   + f":{option.name}:{action}" * bool(option.value)) for spelling in option.spellings]


def zsh_completion(manual: Manual) -> list[str]:
    lines = ["#compdef cuvet", f"# {NOTICE}",
             *(f"_cuvet_{name}() {{ compadd -- $({listing}) }}" for name, listing in LISTINGS.items()),
             "if (( CURRENT == 2 )); then", "\tlocal -a subcommands=(",
             *(f"\t\t{quoted(f'{command.name}:{command.summary}')}" for command in manual.commands),
             "\t)", "\t_describe command subcommands", "\treturn", "fi", "shift words", "(( CURRENT-- ))",
             "case $words[1] in"]
    for command in manual.commands:
        lines += [f"{command.name}) _arguments \\",
                  *(f"\t{' '.join(zsh_option(command, option))} \\" for option in command.options),
                  f"\t'*:argument:{f'_cuvet_{command.name}' if command.name in LISTINGS else '_files'}' ;;"]
    return lines + ["esac"]


def fish_completion(manual: Manual) -> list[str]:
    lines = [f"# {NOTICE}", *(f"function __cuvet_{name}; {listing}; end" for name, listing in LISTINGS.items())]
    for command in manual.commands:
        inside = f"complete -c cuvet -n '__fish_seen_subcommand_from {command.name}'"
        lines.append(f"complete -c cuvet -n __fish_use_subcommand -f -a {command.name} -d {quoted(command.summary)}")
        lines += [f"{inside} -f -a '(__cuvet_{command.name})'"] * (command.name in LISTINGS)
        for option in command.options:
            value = (" -r" if option.value in PATH_VALUES else
                     f" -x -a '{' '.join(command.formats)}'" if option.value == "FORMAT" else
                     f" -r -a '(__cuvet_{option.listed_by})'" if option.listed_by else
                     " -x" * bool(option.value))
            lines.append(f"{inside}{f' -s {option.letter}' * bool(option.letter)} -l {option.name}{value} "
                         f"-d {quoted(option.help)}")
    return lines


PAGES = {
    "docs/commands.md": markdown_page,
    "scanner/cli/manual/cuvet.1": man_page,
    "scanner/cli/manual/cuvet.bash": bash_completion,
    "scanner/cli/manual/cuvet.zsh": zsh_completion,
    "scanner/cli/manual/cuvet.fish": fish_completion,
}


def main(top: Path, program: list[str]) -> None:
    manual = read_manual(program)
    for name, page in PAGES.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text("\n".join(page(manual)) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
