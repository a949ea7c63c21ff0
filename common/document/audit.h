/* Where a program's threads ran and its pages lay, as a chapter. */
#pragma once

#include "document/document.h"
#include "launch/audit.h"

void describe_audit(struct document *document, const struct audit *audit);
