"""English words that rule each other out, wherever in a text they stand."""

from .layout import WordList

WORDS = WordList(
    contrasts={
        # To deny one side is to agree with the other: "not open" is "closed".
        "opposite": """
            open | close
            increase gain up higher upgrade | decrease decline down lower downgrade
            more above over greater exceed | less fewer below under
            high higher highest | low lower lowest
            maximum | minimum more over above exceed
            minimum | less fewer under below
            by within | after later
            succeed approve pass | failure decline
            correct right | wrong
            before earlier early prior | after later late
            early on_time | late
            first | last
            next | previous
            start continue | finish end stop
            enable | disable
            on | off
            to | from
            in into inside | out outside
            login | logout
            add | delete subtract
            win | lose
            profit gain | loss
            deliver | depart departure leave
            ship+ing delivery | pickup
            keep | delete discard
            allow | block
            free | fee cost pay
            need mandatory | voluntary
            public | private
            online | offline
            internal | external
            domestic | international
            automatic automatically | manual manually
            temporary temporarily | permanent permanently
            valid active | expire
            present | absent
            positive | negative
            good better best | bad poor worse worst
            love like enjoy | hate
            happy satisfy | sad angry upset disappoint
            safe | dangerous harmful
            easy | difficult
            fast faster | slow slowly slower
            cheap cheaper | expensive
            big bigger larger largest biggest | small smaller smallest
            long longer longest tall | short shorter shortest
            heavy heavier | light lighter
            strong stronger | weak weaker
            hot warm | cold cool
            wet | dry
            clean | dirty
            full | empty
            new young | old
            alive live survive | die
            benign | malignant
            acute | chronic
            normal | abnormal
            hypertension hyperglycemia | hypotension hypoglycemia
            gross | net
            fix | variable
            include | except
            support | oppose
            same identical | different
            always | rarely seldom sometimes
            all every | some few
            many | few
            top | bottom
            front | back rear behind
            forward | backward
            toward towards | away
            near | far
            sit | stand
            day daytime | night nighttime
            maximize | minimize
            improve | worsen
        """,
        # To deny one of these is not to affirm the other.
        "counterpart": """
            buy | sell
            send | receive
            give | take
            he | she
            push | pull
            import | export
            upload | download
            deposit | withdraw
            credit | debit
            lend | borrow
            landlord | tenant
            left | right
            man boy male mr | woman girl female mrs
        """,
        "weekday": """
            monday | tuesday | wednesday | thursday | friday | saturday | sunday
            weekday | weekend
        """,
        "month": """
            january | february | march | april | May | june | july | august | september \
                | october | november | december
        """,
        "time": """
            yesterday | today tonight | tomorrow
            morning | afternoon evening
            noon | midnight | afternoon | evening
            spring | summer | autumn | winter
            per_second | minute | hourly hour | daily day | weekly week | monthly month \
                | yearly year
            this | next | last
        """,
        "status": """
            approve confirm finish succeed ship+ed deliver+ed active renew | cancel | pending \
                | suspend
            ship+ed | deliver+ed | late
        """,
        "level": """
            high | medium moderate | low
            positive | neutral | negative
        """,
        "currency": "dollar | euro | pound | yuan | yen | rupee | hkd",
        "colour": """
            red | blue | green | yellow | black | white | grey | pink | purple | brown | orange \
                | gold | silver
        """,
        "direction": "north northern | south southern | east eastern | west western",
    },
)
