/* A report as one web page that needs no other file. */
#pragma once

#include "harness/report/report.h"

/* Within the first line or two of every page. */
#define HTML_REPORT_MARK "data-report=\"tosacheck\""

ReportWriter report_write_html;
