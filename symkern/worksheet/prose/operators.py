"""An operator on functions that the text defines, as in (Tf)(x) = the integral of k(x, y)f(y)."""

from dataclasses import dataclass

from symkern.worksheet.documents.trees import Tree


@dataclass(frozen=True)
class Application:
    """(Tf)(x), with or without its first brackets."""

    operator: Tree
    function: Tree
    point: Tree


def _application(tree: Tree) -> Application | None:
    first, last = tree.args if tree.kind == "times" and len(tree.args) == 2 else (tree, tree)
    if first.kind == "bracket" and last.kind == "bracket" and first.bare.kind == "times":
        parts = (*first.bare.args, last.bare)
    elif last.kind == "either" and last.bare.kind == "call":
        parts = (first, *last.bare.args)
    else:
        return None
    is_named = len(parts) == 3 and parts[1].stem and (parts[0].stem or ("",))[0] in ("T", "L")
    return Application(*parts) if is_named else None


@dataclass(frozen=True)
class Operator:
    head: Application
    body: Tree

    @classmethod
    def of(cls, left: Tree, right: Tree) -> "Operator | None":
        head = _application(left)
        calls = (part.args[0] for part in right.walk() if part.kind == "call")
        is_general = head and head.point.kind == "name" and head.function in calls
        return cls(head, right) if head and is_general and right.has("integral") else None

    def applied_in(self, tree: Tree) -> Tree:
        """With each application written out, unless its point is the variable of the integral."""
        found, head = _application(tree), self.head
        bound = {part.text for part in self.body.walk() if part.kind == "integral"}
        if found and found.operator == head.operator and bound.isdisjoint(found.point.names):
            point = found.point if found.point.stem else Tree("bracket", "", (found.point,))
            body = self.body.replaced({head.function: found.function, head.point: point})
            return Tree("bracket", "", (body,))
        return Tree(tree.kind, tree.text, tuple(map(self.applied_in, tree.args)))
