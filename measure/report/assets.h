/* The template, style sheets and script beside this file, as embed.py compiles them in. */
#pragma once

extern const char asset_page_html[], asset_colours_css[], asset_page_css[], asset_chart_css[];
extern const char asset_flame_js[];
