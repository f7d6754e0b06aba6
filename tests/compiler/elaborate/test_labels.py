"""The source's names for the terms of a box."""

import humec

PROGRAM = """
type Pair = {low, high :: word 8};
data Cell = Empty | One bool | Two Pair (vector 0..1 of bool);
twice n = let half = n + 1 in half + half;
split n = {low = n - 1, high = twice n};
template T in (x :: word 8) out (y :: word 8)
match x -> let p = split x; same = x in p.low ^ p.high ^ twice (same * 3);
instantiate T as a;
box b in (x :: word 8) out (y :: word 8) match x -> twice x;
box c in (x :: word 8) out (y :: Cell) match x -> One (x + 1 > 5);
stream i from "std_in"; stream o to "std_out";
wire a (i) (b.x); wire b.y to c.x; wire c.y to o;
"""


def test_each_box_has_the_names_of_what_it_uses():
    network = humec.loads(PROGRAM).network
    a, b, c = (
        sorted((name, network.source.position(at.start)[0]) for name, at in each.labels.values())
        for each in (box.behaviour for box in network.boxes)
    )
    assert a == [("half", 4), ("half", 4), ("p.high", 7), ("p.low", 7), ("twice", 4)]
    assert b == [("half", 4), ("twice", 4)]  # Though this call was worked out for `a`.
    assert c == []  # Though its `x + 1` is the term that the others call `half`.
    assert [box.behaviour.template for box in network.boxes] == ["T", "", ""]


def test_leaf_names():
    cell = humec.loads(PROGRAM).network.boxes[2].behaviour.outputs[0].type
    assert " ".join(cell.leaf_names) == ".tag .One .Two.1.low .Two.1.high .Two.2[0] .Two.2[1]"
