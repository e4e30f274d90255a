"""Draw the pictures under docs/images by working the real window."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

IMAGES = Path(__file__).resolve().parents[1] / "docs" / "images"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        # Neither the settings nor the plugins of whoever runs this belong in a picture.
        os.environ.update(
            QT_QPA_PLATFORM="offscreen", SCOREDESK_HOME=folder, XDG_CONFIG_HOME=folder
        )
        from PySide6.QtTest import QTest

        from scoredesk.gui.shell.application import start_application
        from scoredesk.gui.shell.window import MainWindow
        from scoredesk.gui.widgets import theme
        from tests.gui.analyst import Analyst
        from tests.gui.editing import Hands

        start_application()
        theme.apply("light")
        window = MainWindow()
        window.resize(1366, 768)
        window.show()
        analyst = Analyst(window)

        def picture(name: str) -> None:
            analyst.settle()
            window.statusBar().clearMessage()
            QTest.qWait(400)
            window.grab().save(str(IMAGES / f"{name}.png"))

        window.files.open_sample()
        analyst.settle()
        analyst.choose_target("creditability")
        picture("data")
        hands = Hands(analyst)
        hands.show("duration_in_month")
        analyst.click(hands.surface, hands.on_cut(2))
        picture("editor")

        QTest.mouseMove(hands.surface, hands.surface.rect().adjusted(2, 2, 0, 0).topLeft())

        hands.show("duration_in_month")
        analyst.type(hands.bench.new_cut, "36")
        analyst.press("P")
        analyst.type(hands.panel.step, "6")
        for key in ("Escape", "Alt+2"):
            analyst.press(key)
        picture("pins")
        analyst.press("R")
        analyst.type(
            hands.bench.tab("Changes").reason.lineEdit(),
            "Half-year terms",
        )
        picture("changes")

        analyst.go_to("Model").commands["fit"].trigger()
        picture("model")
        for page in ("Evaluate", "Export"):
            analyst.go_to(page)
            picture(page.casefold())

        hands = Hands(analyst)
        hands.show("credit_amount")
        for key in ("Alt+1", "I", "L"):
            analyst.press(key)
        picture("evidence")

        model = analyst.go_to("Model")
        for command in ("fit", "joint", "models"):
            model.commands[command].trigger()
            analyst.settle()
        picture("compare")

        _made_up_loans().to_csv(Path(folder, "made_up.csv"), index=False)
        window.show_session(None)
        analyst.open(Path(folder, "made_up.csv"))
        analyst.choose_target("bad")
        hands = Hands(analyst)
        hands.show("channel")
        hands.tab("Over time")
        picture("over-time")

        later = _made_up_loans(seed=1).query("opened.dt.year == 2023")
        later["opened"] += pd.DateOffset(years=2)
        younger = 3 * (later["opened"].dt.month - 6).clip(lower=0)
        later["age"] = (later["age"] - younger).clip(lower=18)
        later.to_csv(Path(folder, "2025.csv"), index=False)
        analyst.click(analyst.go_to("Model").fit_button)
        analyst.will_answer(Path(folder, "2025.csv"))
        analyst.click(analyst.go_to("Monitor").placeholder.button)
        views = analyst.page.overview.detail.tabs
        analyst.click(views, views.tabRect(0).center())
        picture("monitor")
        window.show_session(None)
        window.close()


def _made_up_loans(rows: int = 40_000, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    day = random.integers(0, 3 * 365, rows)
    channel = random.integers(0, 3, rows)
    income, age = random.lognormal(10.4 + day / 1500, 0.5).round(-2), random.integers(18, 75, rows)
    risk = -1.4 - age / 40 - (np.log(income) - 10.4 - day / 1500) + 0.6 * channel
    risk += 1.2 * (channel == 1) * np.clip(day / 200 - 3.8, 0, 1)
    return pd.DataFrame(
        {
            "opened": pd.Timestamp("2022-01-01") + pd.to_timedelta(day, "D"),
            "channel": np.array(["branch", "online", "broker"])[channel],
            "income": income,
            "age": age,
            "bad": (random.logistic(size=rows) < risk).astype(int),
        }
    )


if __name__ == "__main__":
    main()
