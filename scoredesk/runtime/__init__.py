"""How the work is compiled and spread over cores. Each setting has its measured reason."""
