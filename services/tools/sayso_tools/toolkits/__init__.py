from sayso_tools.toolkits import account, market, orders

TOOLKITS = [market.toolkit, account.toolkit, orders.toolkit]
