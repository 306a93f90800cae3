"""The value of a name in a world. Its role comes from what was said of it, or else from its use."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from symkern.worksheet.documents.trees import INDEX_LETTERS, VARIABLE, Tree, labelled
from symkern.worksheet.models import calculus, samples
from symkern.worksheet.models import scope as said
from symkern.worksheet.models.applying import applied
from symkern.worksheet.models.arbitrary import arbitrary, arbitrary_call
from symkern.worksheet.models.scope import MAPS, is_kernel_name, letter_of
from symkern.worksheet.models.values import (
    PAIR,
    SLOT,
    Identity,
    OutOfRange,
    Value,
    flat,
    inner,
    is_number,
    item,
    number,
    whole,
)  # fmt: skip

if TYPE_CHECKING:
    from symkern.worksheet.models.world import Local, World


class Names:
    def __init__(self, world: "World") -> None:
        self.world, self.scope = world, world.scope
        self.open: list[tuple[str, int]] = []
        self.spaces: dict[str, samples.FeatureSpace] = {}

    def value(
        self, tree: Tree, local: "Local", arguments: tuple[Value, ...] | None = None
    ) -> Value:
        """Of a name with any indices, at the `arguments` if it is called."""
        letter, written = tree.stem or ("", ())
        if is_kernel_name(letter):  # K_{1i,j} and K_{1,ij}
            written = tuple(i for w in written for i in (w.args if w.kind == "times" else [w]))
        if letter_of(letter) in MAPS and len(written) == 2 and tree.args[0].kind == "upper":
            written = tuple(sorted(written, key=lambda index: index.kind != "number"))  # phi_1^(i)
        if letter in local and arguments is not None and not is_number(local[letter]):
            return inner(local[letter], self.section(self.scope.kernel or "k", *arguments))
        if letter in local and not written:
            return local[letter]
        if letter in local and not self._is_member(tree, letter):
            return self.indexed(local[letter], self.places(written, local))
        if self.scope.is_point(letter) and written and arguments is None:
            if (found := self._of_points(tree, letter, written, local)) is not None:
                return found
        if written and (found := self._abbreviated(letter, written, local, arguments)) is not None:
            return found
        for cut in range(len(written), -1, -1):
            for label in self._labels(letter, written[:cut], local):
                if not cut and written and self._is_own_name(letter, written[0]):
                    break
                if (found := self._defined(label, written[cut:], local, arguments)) is not None:
                    return found
        cut = self._label_length(letter, written, local, arguments)
        label = self._labels(letter, written[:cut], local)[-1]
        places = self.places(written[cut:], local)
        if arguments is None:
            return self.indexed(arbitrary(self, label, local, len(places)), places)
        return self.indexed(arbitrary_call(self, label, arguments, bool(places)), places)

    def _abbreviated(
        self,
        letter: str,
        written: tuple[Tree, ...],
        local: "Local",
        arguments: tuple[Value, ...] | None,
    ) -> Value:
        """I_n for I, f_x(t) for f(x, t) and f_i for f(x_i); or else None."""
        scope, first = self.scope, written[0]
        if letter.endswith("'") and arguments and (base := scope.definitions.get((letter[:-1], 2))):
            if base.is_curried and not scope.is_defined(letter):  # f_x'(t)
                member = partial(self.called, letter[:-1], self.world(first, local))
                return calculus.slope(self.world, member, number(arguments[0]))
        for count in (2, 1) if len(written) == 1 else ():
            if (definition := scope.definitions.get((letter, count))) and definition.is_curried:
                rest = arguments or (self.world(VARIABLE, local),) if count == 2 else ()
                return self._defined(letter, (), local, (self.world(first, local), *rest))
        if arguments is not None or (letter, 0) in scope.definitions:
            return None
        is_capital = letter.upper() in scope.qualities or scope.is_defined(letter.upper())
        if len(written) == 2 and letter in "abmw" and is_capital:  # w_ij is an entry of W
            return self.value(Tree("sub", "", (Tree("name", letter.upper()), *written)), local)
        if letter == "I" and len(written) == 1 and not scope.is_defined(f"I_{first.text}"):
            return np.eye(min(int(first.text), 64)) if first.text.isdigit() else Identity()
        is_function = letter in scope.habits.functions and not is_kernel_name(letter)
        if is_function and first.kind == "name" and self._is_index(first, local):
            if not self.world.choose(f"short {letter}", f"{letter}_i is {letter}(x_i)", ""):
                place, *places = self.places(written, local)
                value = self.called(letter, self.point(scope.habits.listed, place))
                return self.indexed(value, places)
        return None

    def _is_own_name(self, letter: str, index: Tree) -> bool:
        """Whether phi_1 is a map of its own, and no coordinate of phi."""
        is_vector = f"{letter}_{index.text}" in self.scope.habits.vectors
        return is_vector and letter_of(letter) in MAPS and index.kind == "number"

    def _labels(self, letter: str, written: tuple[Tree, ...], local: "Local") -> list[str]:
        """As written, and then with the value of each index."""
        texts = [index.text for index in written]
        if self.scope.is_defined(labelled(letter, texts)) or not any(
            index.kind != "number" and self._is_index(index, local) for index in written
        ):
            return [labelled(letter, texts)]
        valued = [
            str(self._place(i, local)) if self._is_index(i, local) else i.text for i in written
        ]
        return [labelled(letter, valued)]

    def _is_index(self, index: Tree, local: "Local") -> bool:
        if index.kind != "name":
            return True
        is_letter = index.text in INDEX_LETTERS or index.text in self.scope.habits.counts
        return (
            index.text in local
            and is_number(local[index.text])
            and local[index.text] % 1 == 0
            or is_letter
        )

    def _place(self, index: Tree, local: "Local") -> int:
        return whole(self.world(index, local | {"#index": True}))

    def places(self, written: tuple[Tree, ...], local: "Local") -> list[int]:
        return [self._place(index, local) for index in written]

    def indexed(self, value: Value, places: list[int]) -> Value:
        if (
            places
            and np.ndim(value) == 2
            and value.shape[0] > 1
            and not np.array_equal(value, value.T)
        ):
            value = (
                value.T
                if self.world.choose("vectors", "", "numbered vectors are columns")
                else value
            )
        if isinstance(value, Identity) and len(places) == 2:
            return value.scale * (places[0] == places[1])
        for place in places:
            value = item(value, place)
        return value

    def _label_length(
        self,
        letter: str,
        written: tuple[Tree, ...],
        local: "Local",
        arguments: tuple[Value, ...] | None,
    ) -> int:
        """How many subscripts belong to the name, as the 1 of K_1 does."""
        fixed = 0
        while fixed < len(written) and (
            written[fixed].kind == "number" or not self._is_index(written[fixed], local)
        ):
            fixed += 1
        is_family = is_kernel_name(letter) or letter in ("G", "M", "A", "B")
        if arguments is not None:
            is_map = (
                letter_of(letter) in MAPS
                or letter in self.scope.habits.vectors
                or self.scope.says(letter, said.MAP)
            )
            is_map = is_map and len(arguments) == 1
            if not is_map:
                return len(written)
            if len(written) == 1 and f"{letter}_{written[0].text}" in self.scope.habits.vectors:
                is_sure = written[0].kind == "number"
                if is_sure or not self.world.choose(f"{letter}_i", f"each {letter}_i is a map", ""):
                    return 1
            is_part = (
                len(written) == 1
                and written[0].kind == "number"
                and self.world.choose(letter, "", f"{letter}_1 is a coordinate of {letter}")
            )
            return 0 if is_part else len(written) - 1 if len(written) > 1 else fixed
        if is_family and len(written) != 2:
            return len(written) - 2 if len(written) > 2 else len(written)
        if is_family or fixed and written[0].kind == "name":
            return 0 if fixed != 1 or is_family and written[0].kind == "number" else 1
        is_own = (
            written
            and not any(i.kind == "name" and self._is_index(i, local) for i in written)
            and labelled(letter, [i.text for i in written])
            in self.scope.ranges | self.scope.qualities
        )
        return len(written) if is_own or fixed and written[0].text == "0" else 0

    def _is_member(self, tree: Tree, letter: str) -> bool:
        """Whether x_i is the i-th point, and not a coordinate."""
        if tree.has("upper") or len(tree.args) > 2 or not self.scope.is_point(letter):
            return self.scope.is_point(letter)
        habits = self.scope.habits
        if habits.has_sets or not {f"{letter}_i", f"{letter}_j"}.isdisjoint(habits.vectors):
            return True
        if (
            letter in self.scope.habits.weights
            and not self.scope.habits.lists_points | self.scope.has_vectors
        ):
            return False
        if letter in self.scope.habits.weights or not self.scope.has_vectors:
            return letter not in self.scope.habits.weights
        likely = (
            habits.lists_points and letter == habits.listed or f"{letter}_1" in self.scope.chosen
        )
        ways = ("x_i is a coordinate", "x_i is a point")
        # Each letter has its own likeliest reading, and the other two hold for all letters.
        return [likely, False, True][self.world.choose("subscripts", ways[likely], *ways)]

    def _of_points(
        self, tree: Tree, letter: str, written: tuple[Tree, ...], local: "Local"
    ) -> Value:
        is_apart = written[0].text == "0" and not self.scope.is_defined(f"{letter}_0")
        if is_apart and letter not in self.scope.habits.weights:  # x_0 is a point of its own
            found = self.world.noted(f"{letter}_0", self.world.point(f"{letter}_0"), True)
            return self.indexed(found, self.places(written[1:], local))
        if not all(self._is_index(index, local) for index in written) or not self._is_member(
            tree, letter
        ):
            return None
        first, *rest = self.places(written, local)
        return self.indexed(self.point(letter, first), rest)

    def point(self, letter: str, place: int) -> Value:
        """One of a list of points."""
        chosen = self.scope.chosen
        if (found := self._defined(f"{letter}_{place}", (), {}, None)) is not None:
            return found
        if not 1 <= place <= self.world.count:
            raise OutOfRange("there is no such point")
        if chosen and letter == "x":
            return self._defined(chosen[place - 1], (), {}, None)
        found = self.world.point(f"{letter}_{place}")
        if is_number(found) and not (self.scope.is_discrete or self.world.is_collapsed):
            # Rounding must not make two of them one.
            twins = (found == self.world.point(f"{letter}_{at}") for at in range(1, place))
            found = found * (1 + 1e-3 * place) if any(twins) and not self.world.fixed else found
        if self.scope.is_sorted and is_number(found):
            found = sorted(
                self.world.point(f"{letter}_{at + 1}") for at in range(self.world.count)
            )[place - 1]
        return self.world.noted(f"{letter}_{place}", found, True)

    def points(self) -> list[Value]:
        chosen = self.scope.chosen
        letter = (
            letter_of(chosen[0])
            if chosen and "_" in chosen[0]
            else "x"
            if chosen
            else self.scope.habits.listed
        )
        start = int(f"{letter}_0" not in chosen)
        return [self.point(letter, start + at) for at in range(self.world.count)]

    def gram(self, label: str) -> Value:
        points = self.points()
        return np.array([[number(self.called(label, a, b)) for b in points] for a in points])

    def called(self, label: str, *arguments: Value) -> Value:
        found = self._defined(label, (), {}, arguments)
        return arbitrary_call(self, label, arguments, False) if found is None else found

    def section(self, label: str, point: Value) -> Value:
        """k(., point), as a vector."""
        if not self.scope.is_defined(label):
            return self.features(label, point)
        if label not in self.spaces:
            self.spaces[label] = samples.FeatureSpace(lambda a, b: number(self.called(label, a, b)))
        return self.spaces[label](point)

    def _defined(
        self,
        label: str,
        written: tuple[Tree, ...],
        local: "Local",
        arguments: tuple[Value, ...] | None,
    ) -> Value:
        """None if nothing defines the name for this use."""
        if arguments is not None and any(argument is SLOT for argument in arguments):
            return None
        wanted = (
            [0]
            if arguments is None
            else [len(arguments), *([2, 3] if len(arguments) == 1 else [1]), 0]
        )
        for key in ((label, count) for count in wanted):
            definition = self.scope.definitions.get(key)
            if definition is None or key in self.open:
                continue
            is_entry = arguments is None and len(written) == 2
            is_numbered = (
                not definition.indices
                or written
                and written[0].kind == "number"
                and len(definition.indices) == 2
            )
            if written and is_kernel_name(label) and is_numbered and not is_entry:
                continue  # K_1 is not a part of K
            if arguments is not None and key[1] != len(arguments):
                if is_kernel_name(label) if key[1] else definition.indices or definition.compute:
                    continue  # K_ij and k(t) say nothing of K(x, y)
            self.world.used.add(label)
            self.open.append(key)
            try:
                places = self.places(written, local)
                found = applied(self, definition, places, local, arguments)
            finally:
                self.open.pop()
            if (
                arguments is None
                and is_kernel_name(label)
                and is_number(found)
                and not written
                and PAIR not in local
            ):
                found = (
                    found
                    if self.world.choose(label, "", f"{label} is a number")
                    else self.gram(label)
                )
            if arguments is None or key[1] or is_number(found):
                return found
            if len(arguments) == 1 and self.scope.habits.has_sections:
                return inner(found, self.section(self.scope.kernel or "k", *arguments))
        return None

    def features(self, kernel: str, point: Value) -> Value:
        """An arbitrary K_1 is the kernel of the arbitrary phi_1."""
        partner = self.scope.habits.map_letter + kernel.removeprefix(letter_of(kernel))
        if "_" in kernel and (partner, 1) in self.scope.definitions.keys() - set(self.open):
            if self.world.choose(f"own {kernel}", "", f"{partner} is the map of {kernel}"):
                return flat(self.called(partner, point))
        self.world.noted(kernel, None, False)
        found = samples.features(self.world.seed, partner, point, self.world.size)
        found = np.abs(found) if self.scope.ranges.get(kernel, said.EVERYWHERE)[0] >= 0 else found
        if (zero := self.scope.null_points.get(kernel)) is not None:
            found = found * np.linalg.norm(flat(point - self.world(zero, {})))
        return found / np.linalg.norm(found) if self.scope.says(kernel, said.UNIT) else found
