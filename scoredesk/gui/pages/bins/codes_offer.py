"""The offer to set a variable's likely special codes apart."""

from functools import partial

from scoredesk.core.codes import write_codes
from scoredesk.data.likely_codes import find_likely_codes, likely_codes, with_codes
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.bins.editor import Editor
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.layout import button, plain_tip

_HELP = (
    "These values lie apart from the rest, as codes for 'unknown' or 'no record' do. "
    "A special code gets a bin of its own, outside the intervals and their trend."
)


class CodesOffer(Banner):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._found = Computed[tuple[float, ...]](editor.session.tasks, "codes", self._offer)
        self.setToolTip(plain_tip(_HELP))
        self.here = button("Set apart", self.accept, "link")
        self.everywhere = button("Set apart in all variables", self.accept_everywhere, "link")
        layout = self.layout()
        assert layout is not None
        layout.setContentsMargins(10, 2, 6, 2)
        layout.addWidget(self.here)
        layout.addWidget(self.everywhere)
        editor.settling.connect(self._follow)

    @property
    def codes(self) -> tuple[float, ...]:
        return self._found.value or ()

    def accept(self) -> None:
        session, name = self._editor.session, self._editor.name
        if name is not None:
            session.commit("set codes apart", with_codes(session.project, {name: self.codes}), name)

    def accept_everywhere(self) -> None:
        session = self._editor.session

        def done(found: dict[str, tuple[float, ...]]) -> None:
            session.commit("set codes apart", with_codes(session.project, found))
            codes = write_codes(sorted({code for codes in found.values() for code in codes}))
            session.said.emit(
                f"Set apart in {len(found):,} of the variables: {codes}"
                if found
                else "No variable has values that look like special codes."
            )

        job = partial(find_likely_codes, session.project, session.dataset)
        session.tasks.start("likely codes", "Looking for special codes", job, done)

    def _follow(self) -> None:
        if (totals := self._editor.totals) is None:
            self._found.drop()
        else:
            self._found.want(totals, lambda _: likely_codes(totals))
        self._offer()

    def _offer(self) -> None:
        look = "look like special codes" if len(self.codes) > 1 else "looks like a special code"
        self.show_notice(f"{write_codes(self.codes)} {look}." if self.codes else "")
