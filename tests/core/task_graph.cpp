// When the task graph lets commands run.
#include "schedule/task_graph.hpp"

#include <boost/test/unit_test.hpp>

#include <deque>
#include <random>

using namespace kiln::runtime;

namespace {

struct graph_fixture : task_graph::listener {
  task_graph graph{*this};
  ref<queue> first{new queue(nullptr, nullptr, false, nullptr)};
  ref<queue> second{new queue(nullptr, nullptr, false, nullptr)};
  ref<queue> in_order{new queue(nullptr, nullptr, true, nullptr)};
  ref<shared_buffer> buffer{new shared_buffer(100, 1, nullptr, nullptr)};
  std::deque<ref<command>> commands;
  std::vector<command*> watched;

  ~graph_fixture() override {
    while (!graph.busy_queues().empty()) {
      for (const auto& next : commands) {
        try_to_run(*next);
      }
    }
  }

  void ordered(command&) override {}
  void released(command&) override {}
  void awaited(command& running) override { watched.push_back(&running); }

  requirement reads(std::size_t begin = 0, std::size_t end = 100) const {
    return {buffer, begin, end};
  }
  requirement writes(std::size_t begin = 0, std::size_t end = 100) const {
    return {buffer, begin, end, nullptr, true, true};
  }

  command& add(const ref<queue>& owner, payload work,
               const std::vector<command*>& dependencies = {},
               std::vector<requirement> requirements = {}) {
    command& added = *commands.emplace_back(new command);
    added.owner = owner;
    added.action.payload = std::move(work);
    added.action.requirements = std::move(requirements);
    for (command* before : dependencies) {
      added.dependencies.emplace_back(before);
    }
    graph.submit(added);
    return added;
  }

  /// Completes a command, if a real stream or thread could be running it now.
  bool try_to_run(command& next) {
    if (next.state == stage::ordered && next.owner->ordered.front() == &next) {
      next.owner->ordered.pop().state = stage::started;
    } else if (next.state != stage::started) {
      return false;
    }
    next.release_action();
    graph.complete(next);
    return true;
  }
};

bool is_waiting(const command& next) { return next.state == stage::waiting; }

} // namespace

BOOST_FIXTURE_TEST_SUITE(task_graphs, graph_fixture)

BOOST_AUTO_TEST_CASE(a_dependency_on_the_same_stream_needs_no_completion) {
  command& a = add(first, operation{});
  command& b = add(first, operation{}, {&a});
  command& elsewhere = add(second, operation{}, {&a});
  BOOST_TEST(b.entry.ticket == 2U);
  BOOST_TEST(is_waiting(elsewhere));
  BOOST_TEST(a.is_awaited);
  BOOST_TEST(!b.is_awaited);
  BOOST_TEST(try_to_run(a));
  BOOST_TEST(elsewhere.entry.ticket == 1U);
}

BOOST_AUTO_TEST_CASE(only_an_out_of_order_queue_lets_a_command_overtake) {
  command& task = add(second, host_task{});
  for (const auto& owner : {first, in_order}) {
    add(owner, operation{}, {&task});
    BOOST_TEST(is_waiting(add(owner, operation{})) == owner->is_in_order);
  }
}

BOOST_AUTO_TEST_CASE(a_running_command_is_watched_unless_its_waiter_is_a_hold) {
  command& kernel = add(first, operation{}, {}, {writes()});
  first->ordered.pop().state = stage::started;
  const command& hold = add(second, kiln::runtime::hold{}, {}, {reads()});
  BOOST_TEST(watched.empty());
  BOOST_TEST(hold.dependencies.at(0).get() == &kernel);
  add(first, host_task{}, {&kernel});
  BOOST_TEST(watched == std::vector{&kernel});
}

BOOST_AUTO_TEST_CASE(readers_share_a_buffer_and_writers_share_only_disjoint_ranges) {
  BOOST_TEST(!is_waiting(add(first, host_task{}, {}, {reads(0, 50)})));
  BOOST_TEST(!is_waiting(add(first, host_task{}, {}, {reads(10, 60), writes(70, 80)})));
  BOOST_TEST(!is_waiting(add(first, host_task{}, {}, {writes(60, 70), reads(60, 70)})));
  BOOST_TEST(is_waiting(add(first, host_task{}, {}, {writes(49, 50)})));
  BOOST_TEST(is_waiting(add(first, host_task{}, {}, {reads(79, 100)})));
}

BOOST_AUTO_TEST_CASE(a_command_depends_once_on_each_unfinished_user_of_its_buffer) {
  command& writer = add(first, host_task{}, {}, {writes()});
  command& reader = add(second, host_task{}, {}, {reads(0, 10), reads(50, 60)});
  BOOST_TEST((reader.dependencies == std::vector{ref(&writer)}));
  try_to_run(writer);
  BOOST_TEST((add(first, host_task{}, {}, {writes()}).dependencies == std::vector{ref(&reader)}));
}

BOOST_AUTO_TEST_CASE(a_very_long_chain_is_released_without_recursion) {
  command& task = add(in_order, host_task{});
  for (int i = 0; i < 100000; ++i) {
    add(in_order, operation{});
  }
  try_to_run(task);
  BOOST_TEST(commands.back()->entry.ticket == 100000U);
}

BOOST_AUTO_TEST_CASE(random_graphs_run_every_command_after_those_it_conflicts_with) {
  std::mt19937 random(1);
  const std::array queues{first, second, in_order};
  std::vector<requirement> uses;
  std::vector<std::vector<command*>> must_follow;
  std::vector<command*> ordered_ones;
  while (commands.size() < 500 || !graph.busy_queues().empty()) {
    if (commands.size() < 500 && random() % 20 == 0) {
      const std::size_t begin = random() % 90;
      const std::size_t end = begin + 1 + random() % 10;
      const requirement use = random() % 2 == 0 ? writes(begin, end) : reads(begin, end);
      std::vector<command*> named;
      if (!commands.empty() && random() % 3 == 0) {
        named.push_back(commands[random() % commands.size()].get());
      }
      auto& earlier = must_follow.emplace_back(named);
      for (std::size_t i = 0; i < uses.size(); ++i) {
        if ((use.writes || uses[i].writes) && begin < uses[i].end && uses[i].begin < end) {
          earlier.push_back(commands[i].get());
        }
      }
      uses.push_back(use);
      const ref<queue>& owner = queues[random() % 3];
      command& added =
          add(owner, random() % 4 == 0 ? payload(host_task{}) : operation{}, named, {use});
      if (owner->is_in_order) {
        earlier.insert(earlier.end(), ordered_ones.begin(), ordered_ones.end());
        ordered_ones.push_back(&added);
      }
    } else if (!commands.empty()) {
      const std::size_t chosen = random() % commands.size();
      if (try_to_run(*commands[chosen])) {
        BOOST_REQUIRE(std::ranges::all_of(must_follow[chosen], &command::is_complete));
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
