# A world fitted to shop.csv. Use it with: funnelsim SCENARIO --world FILE
# Read 38,200 impressions, 2,841 clicks, 308 items, 535 users, 3 days. Columns: item_id=SKU,
# position=Rank, click=Clicked, user_id=Customer, request_id=Request, timestamp=Time,
# category=Category.
# Logging policy: the default personalised system, untrained on the first day. It is a stand-in;
# --policy SCENARIO names your own.
# Simulated 3 days with system.slate_size=10, which a study must set for itself.
world:
  # from CTR; single worlds gave -5.147 to -4.871
  attraction.base: -4.992
  # from how items' CTRs differ, and how far traffic leans to the best; single worlds gave 0.4929 to
  # 0.7625
  attraction.quality: 0.6499
  # from CTR by position, corrected for the policy; position 10 gets 38.5% of the top's attention
  # (likely 31.5% to 47.0%)
  clicks: {use: position_based, decay: 0.8993}
  # from the items that are seen; single worlds gave 293 to 305
  items.count: 298
  # the number of categories
  topics.count: 20
  # the items in each category
  topics.skew: 0.82
  # from how unequal users' activity is; single worlds gave 0.8241 to 0.884
  users.activity_spread: 0.8629
  # from the users who are seen; single worlds gave 589 to 606
  users.count: 599
  # from a user's impressions on a day that they come; single worlds gave 0.59 to 0.6371
  visits.next_page: 0.6193
  # from how often users return; single worlds gave 1.445 to 1.814
  visits.per_day: 1.534

# This log cannot determine these, so they keep their defaults:
# - turnover.life_days: the log covers fewer than 6 days
# The rest are never fitted, such as how far tastes differ (attraction.match, users.taste_spread),
# freshness, satiation, fatigue, drift, satisfaction, newcomers, watch time, sales, search and
# creators.
