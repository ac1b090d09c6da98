"""The part of codex's surface that acts only on a terminal, and so gets its notice only there."""

import os

from emulators.dialects.codex.layers import CodexConfig
from emulators.engine.process import Process
from emulators.engine.surface import SurfaceSection

TERMINAL_SETTINGS = SurfaceSection(
    "terminal setting",
    emulated="""
        tui.alternate_screen tui.disable_paste_burst tui.animations=true tui.fullscreen_transcript=true
        tui.collapse_turn_details=true tui.vim_mode_default=false tui.raw_output_mode=false
    """,
    # Colours, tips, the mouse, and what codex notes for itself. It notifies only a terminal that has lost the focus.
    inert="""
        tui.theme tui.show_tooltips tui.show_server_version_notice tui.model_availability_nux tui.status_line_use_colors
        tui.screen_reader_detection_done tui.mouse_scroll_speed tui.copy_on_select tui.copy_on_select_clear_selection
        tui.right_click_paste tui.notifications tui.notification_method tui.notification_condition=unfocused
        tui.terminal_resize_reflow_max_rows tui.auto_recap=false
    """,
    not_emulated="""
        tui.animations tui.fullscreen_transcript tui.collapse_turn_details tui.vim_mode_default tui.raw_output_mode
        tui.notification_condition tui.auto_recap tui.rendering tui.question_esc_back tui.max_conversation_width
        tui.status_line tui.status_line_provider tui.terminal_title tui.pet tui.pet_anchor tui.agents_overview_grouping
        tui.resume_cwd tui.keymap tui.presets history.max_bytes features.daemon_auto_start=true features.tui_dots=true
        features.tui_extensions_statusline=true features.tui_multi_backend=true features.tui_workspace=true
    """,
)
VARIABLES = ("CODEX_TUI_RECORD_SESSION",)


def record_gaps(process: Process, config: CodexConfig) -> None:
    for layer in config.layers:
        features = layer.values.get("features", {}).items()
        own = {
            "tui": layer.values.get("tui"),
            "history": {"max_bytes": layer.values.get("history", {}).get("max_bytes")},
            "features": {
                name: True for name, on in features if on and f"features.{name}=true" in TERMINAL_SETTINGS.names
            },
        }
        process.check_surface(TERMINAL_SETTINGS, own, layer.where)
    for name in filter(os.environ.get, VARIABLES):
        process.unemulated(f"environment variable {name}", name)
