/* The markers as the adapters use them. */
#pragma once

/* Hands the calls to the adapters, if the program has any. */
void automatic_offer_calls(void);
