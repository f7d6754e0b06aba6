"""Reading reports back, as other tools would."""

from vcd.reader import TokenKind, tokenize

CHANGES = (TokenKind.CHANGE_SCALAR, TokenKind.CHANGE_VECTOR, TokenKind.CHANGE_STRING)


def read_waves(path):
    """Each variable's value in each cycle, by `scope/name`. None stands for `z`."""
    scopes, names, now, waves, time = [], {}, {}, {}, None
    with open(path, "rb") as file:
        for token in tokenize(file):
            if token.kind is TokenKind.SCOPE:
                scopes.append(token.data.ident)
            elif token.kind is TokenKind.UPSCOPE:
                scopes.pop()
            elif token.kind is TokenKind.VAR:
                names[token.data.id_code] = "/".join([*scopes, token.data.reference])
            elif token.kind is TokenKind.CHANGE_TIME:
                assert time is not None or token.data == 1
                for name, value in now.items():
                    waves.setdefault(name, []).extend([value] * (token.data - time))
                time = token.data
            elif token.kind in CHANGES:
                value = token.data.value
                now[names[token.data.id_code]] = {"z": None, "0": 0, "1": 1}.get(value, value)
    return waves


def copier(extra="", type_="word 2", output=""):
    return (
        f"box b in (x :: {type_}) out (y :: {type_})\nmatch v -> v;\n"
        f'stream input from "std_in"; stream output to "std_out" {output};\n'
        f"wire b (input) (output);\n{extra}\n"
    )


def counter(length, extra):
    """It prints 0 to `length` - 1, and then goes on from half way."""
    return (
        "box c in (n :: word 17) out (m :: word 17, y :: word 17)\n"
        f"match {length - 1} -> ({length // 2}, {length - 1})\n| n -> ((n + 1) as word 17, n);\n"
        f'stream output to "std_out";\nwire c (c.m initially 0) (c.n, output);\n{extra}\n'
    )


def chain(length, extra):
    return (
        "template T in (x :: word 2) out (y :: word 2) match v -> v;\n"
        f"instantiate T as b * {length};\n"
        f"for i = 1 to {length - 1} wire b{{i}}.y to b{{i + 1}}.x;\n"
        'stream input from "std_in"; stream output to "std_out";\n'
        f"wire input to b1.x; wire b{length}.y to output;\n{extra}\n"
    )


CORE = """type Uop = {valid :: bool, dest :: word 2, value :: word 3};
network Core in (code :: Uop) out (done :: Uop)
{
  box exec in (u :: Uop) out (o :: Uop)
  state (regs :: vector 0..3 of word 3, count :: word 2 initially 1)
  match (u = u) when u.valid -> (o = u, regs = update regs u.dest u.value, count = count + 1)
      | (u = _) -> ();
  wire code to exec.u; wire exec.o to done;
  ghost last :: Uop initially {valid = false, dest = 0, value = 0} = done;
  define busy = fired(exec);
  invariant few: exec.count < 3;
};
"""


def bench(extra, core):
    """A `Core` inside another network. `core` declares or imports it."""
    return f"""{core}
network Chip in (x :: Uop) out (y :: Uop)
{{ instantiate Core as core; wire x to core.code; wire core.done to y; }};
instantiate Chip as t;
stream input from "std_in"; stream output to "std_out"; wire t (input) (output);
{extra}
"""


def column(text, title):
    """The cells under a title, in whichever block has it."""
    for block in text.split("\n\n"):
        head, _, body = block.partition("─\n")
        for line in head.split("\n"):
            if title in line.split():
                start = f" {line} ".index(f" {title} ")
                return [row[start:].split("  ")[0] for row in body.split("\n") if row[:1] == " "]
    return None
